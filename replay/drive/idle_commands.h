#pragma once

#include <cstdint>

#include "replay/recorder.h"

namespace lockstep {

/// `count` commands that give no input, for a runtime whose last reply is `state`.
[[nodiscard]] CommandSource idle_commands(const Reply& state, std::uint64_t count);

}  // namespace lockstep
