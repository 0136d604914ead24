#pragma once

#include "sim/plugin_abi.h"

namespace lockstep::efp {

[[nodiscard]] const lockstep_game* game();

}  // namespace lockstep::efp
