#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "traverse/search/context.h"
#include "traverse/store/edge_store.h"

namespace lockstep {

/// The bits of the byte that says what lies ahead of a state.
namespace outcome {
inline constexpr std::uint8_t kCanWin = 1;   ///< Or can reach a state that was never expanded.
inline constexpr std::uint8_t kCanLose = 2;  ///< Reliable only without kCanWin.
inline constexpr std::uint8_t kEnds = kCanWin | kCanLose;
inline constexpr std::uint8_t kPending = 4;  ///< It had to wait for a level nearer the entry.
inline constexpr std::uint8_t kCrosses =
    8;  ///< A successor cannot win. Reliable only with kCanWin.
inline constexpr std::uint8_t kUntold = 16;  ///< Its predecessors have yet to hear of a change.
}  // namespace outcome

/// An empty store for each shard, within the memory plan.
[[nodiscard]] inline std::vector<EdgeStore> edge_stores(SearchContext& context) {
  std::vector<EdgeStore> stores;
  stores.reserve(kShards);
  const std::size_t bytes = 2 * context.plan.array_bytes / (kShards / context.cluster.size() + 1);
  while (stores.size() < kShards) stores.emplace_back(context.disk, bytes);
  return stores;
}

/// What a search keeps where a step is dear, so that the softlock analysis need take none again.
struct KeptEdges {
  std::vector<EdgeStore> edges;  ///< By the shard of their target.
  /// For each state: kCanWin if it is won, and kCanLose if a successor is lost.
  std::array<std::vector<std::uint8_t>, kShards> ends;
};

}  // namespace lockstep
