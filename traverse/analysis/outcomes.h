#pragma once

#include <cstdint>

#include "traverse/search/search_result.h"
#include "traverse/search/state_graph.h"
#include "traverse/store/shard_arrays.h"

namespace lockstep {

/// The bits of the byte that says what lies ahead of a state.
namespace outcome {
inline constexpr std::uint8_t kCanWin = 1;   ///< Or can reach a state that was never expanded.
inline constexpr std::uint8_t kCanLose = 2;  ///< Reliable only without kCanWin.
inline constexpr std::uint8_t kEnds = kCanWin | kCanLose;
inline constexpr std::uint8_t kPending = 4;  ///< It had to wait for a level nearer the entry.
}  // namespace outcome

/// Collective. Allocates one byte a state, and fills in its outcome by backward reachability.
///
/// One sweep from the deepest level up settles every state whose paths only lead deeper. Only the
/// edges of the others are stored, and the rest follows along those, so the time is linear in the
/// graph however long its backward chains are.
absl::Status find_outcomes(StateGraph& graph, const SearchResult& result, ShardArrays& outcomes);

}  // namespace lockstep
