#pragma once

#include <span>

#include "sim/plugin_abi.h"

namespace lockstep {

/// The games that are compiled into Lockstep, the default first.
[[nodiscard]] std::span<const lockstep_game* const> built_in_games();

}  // namespace lockstep
