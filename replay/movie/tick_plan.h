#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oracle/runtime.h"
#include "replay/movie/movie.h"

namespace lockstep {

struct LibretroProfile;

/// How a movie's video frames fall into a game's ticks.
struct TickPlan {
  struct Step {
    [[nodiscard]] bool allows(const Reply& reply) const { return !hash || reply.hash == hash; }

    std::size_t frame = 0;       ///< The one in which the tick ran.
    std::optional<Digest> hash;  ///< Of the state that the movie has after it, if that is known.
  };

  std::vector<Step> ticks;  ///< Empty if the movie must be played in frames.
};

/// Plays the movie on a copy of the runtime, unless every frame is a tick. If one press a tick
/// would not give the same game, says why in the movie's notes.
absl::StatusOr<TickPlan> plan_ticks(Movie& movie, const LibretroProfile& profile,
                                    const Start& start, const RuntimeOptions& options);

/// Gives the movie's buttons the profile's names. Bad input if it presses one that is not offered.
absl::Status adopt_button_names(Movie& movie, const LibretroProfile& profile);

}  // namespace lockstep
