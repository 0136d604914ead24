#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "oracle/runtime.h"
#include "verify/scenarios/scenario_batch.h"
#include "verify/scenarios/scenario_choice.h"

namespace lockstep::cli {

/// Lets a command that works on one scenario run on many. All that it points to must be in the
/// command's arguments.
struct ScenarioArguments {
  /// Adds --scenario, --seed, --jobs and --junit. Where the command line names many scenarios, it
  /// runs once for each, in place of the command's own action.
  void add_to(Command& command, Start& start, const RuntimeOptions& options);

  /// What the command tells of itself.
  std::vector<const std::string*> runtimes;
  std::vector<std::pair<std::string*, OutputKind>> outputs;  ///< Each part gets its own.
  const bool* json = nullptr;
  /// Optional. Sets a batch's time or lowers its jobs, or refuses it.
  std::function<absl::Status(ScenarioBatch&)> plan;
  /// Optional. Fits the arguments to one part's share of the time and the machine.
  std::function<void(const ScenarioPart&)> take_share;
  /// Optional. Takes the place of the summary.
  std::function<absl::Status(std::span<const ScenarioResult>)> conclude;

  std::vector<std::string> words;
  unsigned jobs = 0;
  std::string junit;
  std::optional<ScenarioPart> part;
};

/// The processors that one part may use.
[[nodiscard]] unsigned processors_of(const ScenarioPart& part);

}  // namespace lockstep::cli
