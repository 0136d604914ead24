#pragma once

#include <cstdint>

#include "replay/recorder.h"

namespace lockstep {

/// `count` commands that give no input, for a runtime whose last reply is `state`.
[[nodiscard]] CommandSource idle_commands(const Reply& state, std::uint64_t count);

/// The same until the game is over. A refusal is bad input, since the end would never come.
[[nodiscard]] CommandSource idle_until_the_end();

}  // namespace lockstep
