#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "replay/probes/reference_run.h"

// Each probe holds a runtime against reference runs of its own, on one copy at a time. They are
// samples: they can prove a runtime unsound, but not sound.

namespace lockstep {

using ReferenceRuns = std::span<const ReferenceRun>;

/// Plays the runs again on a new copy, in a later second of the clock.
Probed probe_repeatable(const Runtime& runtime, ReferenceRuns runs);

/// Plays the run twice on one copy.
Probed probe_second_reset(const Runtime& runtime, const ReferenceRun& run);

/// Plays the runs without their refused commands, which must have changed nothing.
Probed probe_refusals(const Runtime& runtime, ReferenceRuns runs);

/// Follows each run, but before each step saves, plays something else and restores. Then goes back
/// to some of the older saves, out of order.
Probed probe_rollback(const Runtime& runtime, ReferenceRuns runs,
                      std::span<const Command> alphabet);

struct FreshRestores {
  std::vector<std::size_t> positions;  ///< Rising.
  std::size_t steps_after = SIZE_MAX;  ///< How far each is followed.
  /// Told how many are done.
  std::function<void(std::size_t)> progress;
};

/// `count` positions that are spread evenly over the run; fewer if it is short.
[[nodiscard]] std::vector<std::size_t> spread_positions(const ReferenceRun& run, std::size_t count);

/// Saves on `saver` at each position, and follows the run from there on a new copy of `loader`.
Probed probe_fresh_restore(const Runtime& saver, const Runtime& loader, const ReferenceRun& run,
                           const FreshRestores& restores);

struct LegalTally {
  std::uint64_t listed = 0;    ///< Listed commands that were accepted.
  std::uint64_t unlisted = 0;  ///< Others that were refused, or that lead nowhere new.
};

/// Holds the `legal` list against the rules, in both directions, in the states of the runs. What is
/// not listed is drawn from the runtime's sample commands, the alphabet and other states' lists.
/// With an empty alphabet, the runs must have been drawn from the lists.
Probed probe_legal(const Runtime& runtime, ReferenceRuns runs, std::span<const Command> alphabet,
                   bool restores, LegalTally& tally);

/// Why a Cursor should not rely on this runtime's save and restore; nothing if it may. It plays
/// `steps` random commands, out of `alphabet` unless that is empty.
absl::StatusOr<std::optional<std::string>> doubt_about_restore(const Runtime& runtime,
                                                               const Start& start,
                                                               std::span<const Command> alphabet,
                                                               std::uint64_t steps = 300);

}  // namespace lockstep
