#pragma once

#include <cstdint>

#include "base/run_control.h"
#include "traverse/seek/guide.h"

namespace lockstep::seek {

/// Cuts loops, moves and holds out of a way to a mark, for about `effort` steps or until the run
/// must stop. `moves` is a way to the mark at all times, whatever is returned.
absl::Status shorten(Player& player, const Guide& guide, const RunControl& control,
                     std::uint32_t mark, std::uint64_t effort, Moves& moves);

/// Whether the moves, played afresh and with no save, end in a state with the mark.
absl::StatusOr<bool> leads_to(Player& player, std::uint32_t mark, const Moves& moves);

}  // namespace lockstep::seek
