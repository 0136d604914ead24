#pragma once

#include <span>
#include <string>

#include "games/tactics/level.h"

namespace lockstep::tactics {

/// The description's "picture": how a report draws a state of these maps.
[[nodiscard]] std::string picture_of(std::span<const Level> levels);

}  // namespace lockstep::tactics
