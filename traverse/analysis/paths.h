#pragma once

#include <span>

#include "traverse/search/search_result.h"
#include "traverse/search/state_graph.h"

namespace lockstep {

/// Collective. Gives each nearest state a shortest path, in one pass from the deepest level up. Of
/// a state's parents it takes the lowest by shard, record and choice. A path that the space does
/// not confirm is left out.
absl::Status trace_paths(StateGraph& graph, const SearchResult& result,
                         std::span<NearestState* const> nearest_states);

}  // namespace lockstep
