#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "replay/drive/cursor.h"
#include "replay/probes/finding.h"
#include "replay/recorder.h"

namespace lockstep {

/// Plain play from a reset, with no save or restore, to hold the same runtime against.
/// Position n is the moment after n commands, refused ones included.
struct ReferenceRun {
  [[nodiscard]] std::size_t size() const { return commands.size(); }
  /// The last accepted reply up to that position.
  [[nodiscard]] const Reply& state_at(std::size_t position) const;
  /// The accepted commands up to that position.
  [[nodiscard]] std::vector<Command> path_to(std::size_t position) const;
  [[nodiscard]] Finding finding(std::size_t position, std::string what,
                                std::vector<FieldDifference> fields = {}) const;

  Start start;
  std::vector<Command> commands;
  /// One for each position. Once the values fill a memory budget, later replies keep only hashes.
  std::vector<Reply> replies;
};

/// Resets, and plays up to `steps` of the source's commands.
absl::StatusOr<ReferenceRun> play_reference_run(Cursor& cursor, const CommandSource& next,
                                                std::uint64_t steps);

/// About `steps` random commands, as random_commands picks them. A game that ends is reset for
/// another run, a bounded number of times. There is always at least one run. Each `variation`
/// picks other commands.
absl::StatusOr<std::vector<ReferenceRun>> play_reference_runs(Cursor& cursor,
                                                              std::span<const Command> alphabet,
                                                              std::uint64_t steps,
                                                              std::uint64_t variation = 0);

/// Plays the run's commands between two positions, and stops at the first reply that differs.
Probed follow(Cursor& cursor, const ReferenceRun& run, std::size_t from, std::size_t to,
              const std::string& what);

/// Resets, then follows the run up to a position.
Probed follow_from_reset(Cursor& cursor, const ReferenceRun& run, std::size_t to,
                         const std::string& what);

/// Goes back to a mark that was made at position `from`, and follows the run up to `to`.
Probed follow_from_mark(Cursor& cursor, const Mark& mark, const ReferenceRun& run, std::size_t from,
                        std::size_t to, const std::string& what);

/// Calls `probe` for each run until something is found, on one copy that is closed afterwards.
Probed probe_each_run(const Runtime& runtime, std::span<const ReferenceRun> runs, bool restores,
                      const std::function<Probed(Cursor&, const ReferenceRun&)>& probe);

}  // namespace lockstep
