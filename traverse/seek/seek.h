#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "traverse/search/checkpoint.h"
#include "traverse/search/search_result.h"
#include "traverse/seek/guide.h"

namespace lockstep::seek {

struct Options {
  Hints hints;
  std::uint64_t seed = 0;
  /// It ends once each of these marks has been seen, or with `wants_any` one of them.
  std::vector<std::uint32_t> wanted;
  bool wants_any = false;
  std::optional<std::uint64_t> max_cells;
  std::optional<std::uint64_t> max_steps;  ///< It cuts the seek as max_cells does.
  std::optional<std::uint64_t> max_depth;  ///< In steps.
  bool shortens = true;
  CheckpointOptions checkpoints;
};

struct Result {
  /// Only `first`, `transitions`, `saw_loss` and `cut` are filled in. Each path has been confirmed.
  SearchResult search;
  std::uint64_t cells = 0;
  std::uint64_t steps = 0;
  std::uint64_t depth = 0;
  std::string gauges;  ///< Those in use at the end, as options.
};

/// Looks for ways to marks by random play from the most promising states so far. Unless time cuts
/// it, the result is the same for any number of workers and resumes. It runs on one rank.
absl::StatusOr<Result> run(SearchContext& context, const Game& game, const Options& options);

}  // namespace lockstep::seek
