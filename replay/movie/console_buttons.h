#pragma once

#include <string>
#include <string_view>

#include "replay/movie/movie.h"

namespace lockstep {

/// The libretro joypad's button on which the usual cores of a system put one of the console's, such
/// as "p2_y" for a Genesis's "p2_a". Any other name stays as it is.
[[nodiscard]] std::string joypad_button_for(std::string_view system, std::string_view button);

/// Gives an N64 movie's stick in libretro's units, and its C buttons as the right stick.
void to_libretro_sticks(Movie& movie);

}  // namespace lockstep
