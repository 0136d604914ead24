#pragma once

#include "traverse/search/search_result.h"
#include "traverse/search/state_graph.h"

namespace lockstep {

/// Collective. Counts the states that cannot win, and groups the commands that lead into them. If
/// the search was cut short, only states that cannot reach its last level count.
absl::StatusOr<Traps> find_traps(StateGraph& graph, const SearchResult& result);

}  // namespace lockstep
