#pragma once

#include <string>
#include <vector>

#include "games/tactics/level.h"
#include "sim/game.h"

namespace lockstep::tactics {

/// The maps of a built-in scenario or a scenario file, as docs/tactics-maps.md specifies.
/// If it is refused there are none, and `error` names the place.
[[nodiscard]] std::vector<Level> load_levels(const Scenario& scenario, std::string& error);

}  // namespace lockstep::tactics
