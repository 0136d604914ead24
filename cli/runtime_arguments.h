#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "oracle/runtime.h"
#include "replay/divergence.h"

// Arguments that several subcommands share.
namespace lockstep::cli {

/// Adds --media and --timeout, and makes the built-in games known.
void add_runtime_options(Command& command, RuntimeOptions& options);

/// A positional argument that names a runtime.
void add_runtime_argument(Command& command, const std::string& name, std::string& spelling,
                          bool is_required = true);

/// Adds --scenario and --seed.
void add_start_options(Command& command, Start& start);

struct MaskArguments {
  /// Adds --only, --ignore, --key, --tolerance and --by-values.
  void add_to(Command& command);
  [[nodiscard]] absl::StatusOr<FieldMask> mask() const;

  std::vector<std::string> only;
  std::vector<std::string> ignore;
  std::vector<std::string> keys;
  std::vector<std::string> tolerances;
  bool by_values = false;
};

}  // namespace lockstep::cli
