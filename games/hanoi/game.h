#pragma once

#include "sim/plugin_abi.h"

namespace lockstep::hanoi {

[[nodiscard]] const lockstep_game* game();

}  // namespace lockstep::hanoi
