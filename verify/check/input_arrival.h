#pragma once

#include "verify/check/context.h"

namespace lockstep::check {

/// Plays the runs again once for each input, with that input taken away. If no reply changes, the
/// input does not reach the game, or the values do not show it.
Checked check_inputs(const Context& context);

}  // namespace lockstep::check
