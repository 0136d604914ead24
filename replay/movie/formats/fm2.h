#pragma once

#include <array>
#include <string>
#include <string_view>

#include "replay/movie/movie.h"

namespace lockstep {

/// A pad's buttons from its lowest bit. An FM2 movie has these eight for each of four pads.
inline constexpr std::array<std::string_view, 8> kFm2Buttons = {"a",  "b",    "select", "start",
                                                                "up", "down", "left",   "right"};

struct Fm2Console {
  bool has_four_pads = false;
  bool ram_starts_full = false;  ///< RAM holds 0xFF at power-on, and not zeros.
};

/// FCEUX's format, with a text log. The frames have eight bits for each pad, and
/// the checksum is an MD5.
[[nodiscard]] std::string write_fm2(const Movie& movie, const Fm2Console& console);

}  // namespace lockstep
