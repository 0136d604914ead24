#pragma once

#include <cstdint>
#include <vector>

#include "verify/check/context.h"

namespace lockstep::check {

/// What may differ between two visits to a state, besides the way there.
enum class Leeway : std::uint8_t { nothing, tick, unkeyed };

/// Many short runs, in which the same state often comes at the same tick by different ways.
absl::StatusOr<std::vector<ReferenceRun>> play_short_runs(const Context& context);

/// Finds states that the runs visit twice, and tests that both visits have the same future.
Checked check_repeated_states(const Context& context, const std::vector<ReferenceRun>& short_runs,
                              Leeway leeway);

}  // namespace lockstep::check
