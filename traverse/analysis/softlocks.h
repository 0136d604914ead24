#pragma once

#include "traverse/analysis/analysis.h"

namespace lockstep {

/// Collective. Counts the states that cannot win, and groups the commands that lead into them. If
/// the search was cut short, only states that cannot reach its last level count. The outcomes,
/// a byte a state, go to disk beyond `outcome_bytes`.
absl::StatusOr<Traps> find_traps(StateGraph& graph, const SearchResult& result,
                                 std::size_t outcome_bytes, AnalysisCheckpoints& checkpoints);

}  // namespace lockstep
