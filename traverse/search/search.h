#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "traverse/search/checkpoint.h"
#include "traverse/search/context.h"
#include "traverse/search/search_result.h"
#include "traverse/space/space.h"

namespace lockstep {

struct SearchOptions {
  std::optional<std::uint64_t> max_states;
  std::optional<std::uint64_t> max_transitions;  ///< It cuts the search as max_states does.
  std::optional<std::uint64_t> max_depth;
  /// If given, the search ends on the level by which all these marks have been seen, or with
  /// `wants_any` one of them.
  std::optional<std::vector<std::uint32_t>> wanted;
  bool wants_any = false;
  enum class Softlocks : std::uint8_t { skip, analyse, if_it_ends } softlocks = Softlocks::analyse;
  /// Whether to find the commands that lead to each nearest state.
  bool trace_paths = true;
  CheckpointOptions checkpoints;
  bool compresses = true;  ///< Where it pays. A checkpoint's states stay as they are.
};

/// Collective. Searches breadth-first, analyses, and traces paths. Every rank gets the same result,
/// and it does not depend on the context or on where a checkpoint was resumed.
absl::StatusOr<SearchResult> search(SearchContext& context, Space& space,
                                    const SearchOptions& options);

}  // namespace lockstep
