#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "oracle/runtime.h"
#include "traverse/progress.h"
#include "traverse/report.h"

namespace lockstep {

class Cluster;

/// docs/traversal.md describes each, as the option of the same name.
struct TraversalOptions {
  Start start;
  bool campaign = false;
  std::optional<std::uint64_t> stages;
  bool coarse = false;
  bool softlocks = true;
  /// False spares the pass that finds the witnesses' commands, except in a campaign.
  bool witnesses = true;
  std::vector<Command> alphabet;

  /// 0 for every processor, or for one copy of an external runtime.
  unsigned threads = 0;
  std::optional<std::uint64_t> max_states;
  std::optional<std::uint64_t> max_depth;
  std::chrono::milliseconds max_time{0};  ///< 0 for no limit.
  std::uint64_t memory_bytes = 0;         ///< 0 for most of the machine's.
  std::string work_dir;
  std::chrono::milliseconds checkpoint_every = std::chrono::minutes(5);
  unsigned max_restarts = 10;

  /// The ranks, which must all make the same call; null for this process alone.
  Cluster* cluster = nullptr;
  /// Asked often, from any thread. Once true, the search saves a checkpoint and reports what it
  /// has.
  std::function<bool()> interrupted;
  /// Called a few times a second, on the calling thread.
  std::function<void(const TraversalProgress&)> on_progress;
  /// Called, one at a time, for events such as a resumed checkpoint or a restarted runtime.
  std::function<void(const std::string&)> on_note;
  /// Called with each report as soon as it is ready, while no copy of the runtime is running. It
  /// may amend the report. An error ends the traversal.
  std::function<absl::Status(TraversalReport&)> on_report;

  /// False skips the short test of the legal commands, which a timing should leave out.
  bool tests_legal = true;
  /// If given, it takes the place of `interrupted`, and gets each phase's deadline. In `on_report`
  /// and after the traversal, that is the one for writing files.
  std::shared_ptr<RunControl> control;
  /// False leaves out Witness::commands, which take 64 bytes or more each, outside `memory_bytes`.
  bool lists_commands = true;

  bool seek = false;
  /// For a seek, each "POINTER" or "POINTER:STEP".
  std::vector<std::string> cell;
  std::vector<std::string> fewer;
  std::vector<std::string> more;
  /// A seek that runs dry has met a small space, and is then followed by an exact search.
  bool proves_when_dry = false;

  bool compresses = true;
};

struct Traversal {
  std::vector<TraversalReport> reports;  ///< One, or one for each stage that was entered.
  std::vector<std::string> stages_not_entered;
  /// From the reset through every stage that was won, with repeats joined into holds.
  std::vector<Command> campaign;
  std::vector<Caveat> caveats;  ///< Those that belong to no one report.

  [[nodiscard]] ExitCode exit_code() const;
};

/// Explores everything that legal commands can reach, breadth-first, or seeks through it.
absl::StatusOr<Traversal> traverse(const Runtime& runtime, const TraversalOptions& options);

}  // namespace lockstep
