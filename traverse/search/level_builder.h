#pragma once

#include "traverse/search/search_result.h"
#include "traverse/search/state_graph.h"

namespace lockstep {

/// Collective. Adds the next level, or the entry, to the graph and the result; or finds that there
/// is none. After an error the finished levels and the counts are as they were. `exchange` takes
/// records, each followed by its source's StateNumber if the graph keeps edges.
absl::Status build_level(StateGraph& graph, ShardExchange& exchange, SearchResult& result);

}  // namespace lockstep
