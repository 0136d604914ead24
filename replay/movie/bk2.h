#pragma once

#include <string>
#include <string_view>

#include "replay/movie/movie.h"

namespace lockstep {

/// BizHawk's format, and stable-retro's dialect of it.
absl::StatusOr<Movie> read_bk2(std::string_view bytes, const std::string& name);

}  // namespace lockstep
