#pragma once

#include "traverse/analysis/analysis.h"

namespace lockstep {

/// Collective. Starts the analysis from the edges that the search kept, if it did.
absl::Status begin_outcomes(StateGraph& graph, const SearchResult& result, Analysis& analysis);

/// Collective. Fills in each state's outcome by backward reachability.
///
/// Without kept edges, one sweep from the deepest level up expands all states again, and settles
/// those whose paths only lead deeper. Only the edges of the others are stored. The rest follows
/// along the edges, so the time is linear in the graph however long its backward chains are.
absl::Status find_outcomes(StateGraph& graph, const SearchResult& result, Analysis& analysis,
                           AnalysisCheckpoints& checkpoints);

}  // namespace lockstep
