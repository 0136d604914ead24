#pragma once

#include "sim/plugin_abi.h"

namespace lockstep::pegs {

[[nodiscard]] const lockstep_game* game();

}  // namespace lockstep::pegs
