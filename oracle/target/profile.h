#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "oracle/memory/value_map.h"
#include "oracle/target/back_end.h"
#include "oracle/target/command_map.h"
#include "oracle/target/hooks.h"
#include "oracle/target/launch/scenarios.h"
#include "oracle/target/symbols/symbols.h"

namespace lockstep::target {

/// One item of "setup", which leads from the target's start to its first tick. Its parts apply in
/// this order.
struct SetupStep {
  std::string monitor;
  std::optional<Address> run_to;
  std::vector<Write> writes;
};

/// How the program's own end counts.
struct ExitRule {
  std::vector<Address> functions;  ///< Those that end it.
  Address status;                  ///< Its exit status, at one of them.
  std::map<int, GameStatus> statuses;
};

/// The profile of a real program, with that program and its media found and checked;
/// docs/profiles.md lists the keys. Threads may share it.
struct Profile {
  /// `media` is the user's choice; if empty, the usual places are tried.
  static absl::StatusOr<std::shared_ptr<const Profile>> load(std::unique_ptr<BackEnd> back_end,
                                                             const std::string& path,
                                                             const std::string& media);

  /// A module with no symbols if the profile names no program.
  [[nodiscard]] const Module& program() const { return symbols.module(0); }

  std::unique_ptr<BackEnd> back_end;
  Hello hello;
  Scenarios scenarios;
  Symbols symbols;
  /// The dynamic loader's module, if the profile needs to know about libraries.
  std::optional<std::uint32_t> loader;
  std::optional<CallingConvention> calls;  ///< Known for x86 programs.
  std::set<std::string> own_names;         ///< The "$" names that are not registers.
  LaunchPlan launch;
  std::vector<SetupStep> setup;
  std::vector<Address> tick;
  std::vector<Hook> hooks;
  ExitRule exit;
  bool has_hardware_breakpoints = false;
  bool emits_events = false;
  std::size_t block_size = 0;
  std::size_t most_copies = 0;  ///< Stopped copies that are kept for saves.
  CommandMap commands;
  ValueMap values;
  ScenarioInfo info;
};

}  // namespace lockstep::target
