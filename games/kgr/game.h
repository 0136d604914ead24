#pragma once

#include "sim/plugin_abi.h"

namespace lockstep::kgr {

[[nodiscard]] const lockstep_game* game();

}  // namespace lockstep::kgr
