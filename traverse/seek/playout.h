#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "traverse/seek/save_cache.h"
#include "traverse/seek/seek_state.h"

namespace lockstep::seek {

/// What some random moves from one node have shown.
struct Playout {
  struct Stop {
    Visit visit;
    Mark mark;
  };
  /// A content id, a breach or a win that was not known.
  struct Find {
    std::uint32_t mark;
    std::uint32_t steps;  ///< From the entry.
  };

  std::uint32_t cell = 0;
  std::uint32_t node = 0;
  Mark start;  ///< If the node had no save.
  Moves moves;
  std::vector<bool> found_a_cell;  ///< For each move.
  std::vector<Stop> stops;
  std::vector<Find> finds;
  bool saw_loss = false;
  std::optional<Sample> sample;
};

struct PlayoutOptions {
  Outset outset;
  std::uint64_t seed = 0;
  bool takes_sample = false;
  std::uint64_t most_steps = UINT32_MAX;  ///< From the entry.
};

/// It depends on the state and the options alone, so any thread may play it.
absl::StatusOr<Playout> play_out(const SeekState& state, const SaveCache& saves, Player& player,
                                 const PlayoutOptions& options);

/// Calls `take` with each mark that the inspection shows, kWinMark among them.
void for_each_mark(const Space::Inspection& seen, const std::function<void(std::uint32_t)>& take);

}  // namespace lockstep::seek
