#pragma once

#include <array>
#include <string>
#include <string_view>

#include "replay/movie/movie.h"

namespace lockstep {

/// A pad's buttons from its lowest bit. An FM2 movie has these eight for each of four pads.
inline constexpr std::array<std::string_view, 8> kFm2Buttons = {"a",  "b",    "select", "start",
                                                                "up", "down", "left",   "right"};

/// FCEUX's format, version 3, with a text or a binary log.
absl::StatusOr<Movie> read_fm2(std::string_view bytes, const std::string& name);

struct Fm2Console {
  bool has_four_pads = false;
  bool ram_starts_full = false;  ///< RAM holds 0xFF at power-on, and not zeros.
};

/// With a text log. The frames' bits are as read_fm2 gives them, and the checksum is an MD5.
[[nodiscard]] std::string write_fm2(const Movie& movie, const Fm2Console& console);

}  // namespace lockstep
