#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/status.h"
#include "oracle/runtime.h"
#include "replay/movie/movie.h"
#include "replay/recorder.h"

namespace lockstep {

struct MovieRequest {
  std::string path;
  std::int64_t frame_offset = 0;  ///< Frame N of the movie plays as frame N + frame_offset.
  Start start;                    ///< With no scenario, the movie's own start is taken.
  std::string trace_folder;       ///< Where a state that the movie holds is kept for the trace.
};

struct MovieCommands {
  Start start;
  CommandSource next;
  std::string source_json;         ///< For RecordOptions::source.
  std::vector<std::string> notes;  ///< What a user should know, as sentences.
};

/// The commands that play a movie on the session's runtime, for `record`.
///
/// On a libretro runtime they are one `press` a game tick, which a model can replay, whenever that
/// gives the same states as the movie does; finding out plays the movie on a second copy. Otherwise
/// they are one `press` a frame. The source fails on a refusal, and ends when the game does.
absl::StatusOr<MovieCommands> movie_commands(const MovieRequest& request, const Session& session,
                                             const RuntimeOptions& options);

/// Reads a movie and shifts it. If `runtime` is a libretro runtime or options.media names a ROM,
/// checks that the movie is for it.
absl::StatusOr<Movie> load_movie_for(const std::string& path, std::int64_t frame_offset,
                                     const std::string& runtime, const RuntimeOptions& options);

}  // namespace lockstep
