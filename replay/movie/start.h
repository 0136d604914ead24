#pragma once

#include <string>

#include "base/status.h"
#include "oracle/protocol.h"
#include "replay/movie/movie.h"

namespace lockstep {

/// The scenario that a movie's header asks for, under the name that the runtime lists.
/// Empty if the movie asks for none.
absl::StatusOr<std::string> scenario_in_header(const Movie& movie, const Hello& hello);

/// For a person who imports the movie: where its commands start. Empty for power-on.
[[nodiscard]] std::string describe_start(const Movie& movie);

/// Writes the core's state that a movie holds as a scenario file in `folder`, and gives its path.
/// The file is named after its content, so it never replaces that of another trace.
absl::StatusOr<std::string> write_start_scenario(const Movie& movie, const std::string& folder);

}  // namespace lockstep
