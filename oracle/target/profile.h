#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "oracle/memory/value_map.h"
#include "oracle/target/command_map.h"
#include "oracle/target/elf_symbols.h"
#include "oracle/target/gdb/launch.h"

namespace lockstep::gdb {

/// One item of "setup", which leads from the target's start to its first tick. Its parts apply in
/// this order.
struct SetupStep {
  std::string monitor;
  std::optional<Address> run_to;
  std::vector<FixedWrite> writes;
};

/// A `gdb:` profile, with its program and media found and checked; docs/gdb.md lists the keys.
struct Profile {
  /// `media` is the user's choice; if empty, the usual places are tried.
  static absl::StatusOr<std::shared_ptr<const Profile>> load(const std::string& path,
                                                             const std::string& media);

  Hello hello;
  std::vector<Variables> scenarios;  ///< In the order of the hello's; all but "seed" and "home".
  ElfSymbols program;
  LaunchPlan launch;
  std::vector<SetupStep> setup;
  std::vector<Address> tick;
  BreakpointStyle breakpoints;
  std::size_t block_size = 0;
  CommandMap commands;
  ValueMap values;
};

}  // namespace lockstep::gdb
