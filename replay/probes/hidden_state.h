#pragma once

#include <cstdint>

#include "replay/probes/probes.h"

namespace lockstep {

/// What may differ between two visits to a state, besides the way there.
enum class Leeway : std::uint8_t { nothing, tick, unkeyed };

/// Many short runs, in which the same state often comes at the same tick by different ways. Their
/// number follows `steps`.
absl::StatusOr<std::vector<ReferenceRun>> play_short_runs(const Runtime& runtime,
                                                          const Start& start,
                                                          std::span<const Command> alphabet,
                                                          std::uint64_t steps);

/// Finds states that the runs visit twice, and tests that both visits have the same future. It
/// replays about twice `steps` to get to them, and counts the pairs of visits in `compared`.
Probed probe_hidden_state(const Runtime& runtime, ReferenceRuns runs, const PointerSet& unkeyed,
                          Leeway leeway, std::uint64_t steps, std::uint64_t& compared);

}  // namespace lockstep
