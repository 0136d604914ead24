#pragma once

#include "sim/plugin_abi.h"

namespace lockstep::tactics {

[[nodiscard]] const lockstep_game* game();

}  // namespace lockstep::tactics
