#include "traverse/analysis/outcomes.h"

#include <algorithm>

#include "traverse/analysis/back_edges.h"
#include "traverse/store/state_table.h"

namespace lockstep {
namespace {

// A query is a successor's key, then its source's position and shard.
constexpr std::size_t kSourceSize = 5;
constexpr std::size_t kOutcomeBytesAlwaysAllowed = std::size_t{256} << 10;

class OutcomeSweep {
 public:
  OutcomeSweep(StateGraph& graph, const SearchResult& result, ShardArrays& outcomes,
               ShardExchange& edges, ShardExchange& updates)
      : graph_(graph),
        result_(result),
        outcomes_(outcomes),
        edges_(edges),
        updates_(updates),
        below_(graph.levels) {}

  absl::Status run() {
    LOCKSTEP_ASSIGN(ShardExchange queries,
                    ShardExchange::create(graph_.context, graph_.layout.key_size() + kSourceSize));
    for (std::size_t depth = graph_.levels.count(); depth-- > 0;) {
      LOCKSTEP_TRY(graph_.walk(
          depth, [&](const StateGraph::Batch& batch) { return ask(batch, depth, queries); },
          &queries, [&] { return answer_all(queries); }));
      below_.rise_above(graph_.levels.at(depth));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status ask(const StateGraph::Batch& batch, std::size_t depth, ShardExchange& queries) {
    std::uint8_t* const outcomes =
        outcomes_.use(batch.worker, batch.slice.shard) + batch.slice.begin;
    if (!result_.exhausted && depth + 1 == graph_.levels.count()) {
      std::fill_n(outcomes, batch.slice.count, outcome::kCanWin);
      return absl::OkStatus();
    }
    StateGraph::Keep keep = graph_.running_in(batch, result_.wins_by_depth[depth] > 0);
    if (keep) {
      for (std::uint32_t at = 0; at < batch.slice.count; ++at)
        outcomes[at] = keep(at) ? 0 : outcome::kCanWin;
      keep = [outcomes](std::uint32_t index) { return outcomes[index] == 0; };
    }
    return graph_.expand(
        batch, keep, [&](const Space::Successors& successors, const std::uint32_t* origins) {
          post(batch.slice, successors, origins, outcomes, queries.outbox(batch.worker));
        });
  }

  void post(const Slice slice, const Space::Successors successors, const std::uint32_t* origins,
            std::uint8_t* outcomes, MessageBuffer& outbox) const {
    const RecordLayout layout = graph_.layout;
    for (std::size_t at = 0; at < successors.count; ++at) {
      const std::uint32_t origin = origins[successors.parents[at]];
      if (successors.statuses[at] != LOCKSTEP_RUNNING) {
        outcomes[origin] |=
            successors.statuses[at] == LOCKSTEP_WON ? outcome::kCanWin : outcome::kCanLose;
        continue;
      }
      const std::uint8_t* const key = successors.records + at * layout.size();
      const std::uint32_t source = slice.begin + origin;
      std::uint8_t* const query = outbox.append(layout.shard_of(key));
      copy_padded(query, key, layout.key_size());
      std::memcpy(query + layout.key_size(), &source, sizeof source);
      query[layout.key_size() + sizeof source] = static_cast<std::uint8_t>(slice.shard);
    }
  }

  absl::Status answer_all(const ShardExchange& queries) {
    LOCKSTEP_TRY(graph_.context.cluster.agree(graph_.store->locate(
        queries, below_,
        [this](unsigned worker, unsigned shard, Messages some, const std::uint32_t* positions) {
          answer(worker, shard, some, positions);
        })));
    LOCKSTEP_TRY(updates_.deliver());
    LOCKSTEP_TRY(updates_.for_each_shard([this](unsigned worker, unsigned shard) {
      std::uint8_t* const outcomes = outcomes_.use(worker, shard);
      return updates_.read(shard, [outcomes](Messages some) {
        for (std::size_t at = 0; at < some.count; ++at) {
          const auto [position, bits] = OutcomeUpdate::at(some, at);
          outcomes[position] |= bits;
        }
        return absl::OkStatus();
      });
    }));
    updates_.clear();
    return absl::OkStatus();
  }

  void answer(unsigned worker, unsigned shard, Messages queries, const std::uint32_t* positions) {
    const std::uint8_t* const outcomes = outcomes_.use(worker, shard);
    const std::size_t key_size = graph_.layout.key_size();
    const std::uint32_t settled_from = below_.begin[shard];
    for (std::size_t at = 0; at < queries.count; ++at) {
      const std::uint32_t target = positions[at];
      if (target == StateTable::kAbsent) continue;
      std::uint8_t bits = outcomes[target] | (target < settled_from ? outcome::kPending : 0);
      if (bits == 0) continue;
      if ((bits & outcome::kCanWin) != 0) bits = outcome::kCanWin;

      const std::uint8_t* const source = queries.data + at * (key_size + kSourceSize) + key_size;
      BackEdge edge{target, 0, source[sizeof edge.source]};
      std::memcpy(&edge.source, source, sizeof edge.source);
      if (edge.source == target && edge.source_shard == shard) continue;
      OutcomeUpdate::post(updates_.outbox(worker), edge.source_shard, edge.source, bits);
      if ((bits & outcome::kPending) != 0) {
        std::memcpy(edges_.outbox(worker).append(shard), &edge, sizeof edge);
      }
    }
  }

  StateGraph& graph_;
  const SearchResult& result_;
  ShardArrays& outcomes_;
  ShardExchange& edges_;
  ShardExchange& updates_;
  LevelBelow below_;
};

}  // namespace

absl::Status find_outcomes(StateGraph& graph, const SearchResult& result, ShardArrays& outcomes) {
  std::array<std::uint64_t, kShards> sizes{};
  std::ranges::copy(graph.levels.sizes(), sizes.begin());
  // Each worker has one shard's outcomes resident at the least.
  const bool fits = std::ranges::max(sizes) * graph.context.pool.workers() <=
                    std::max(graph.context.plan.array_bytes, kOutcomeBytesAlwaysAllowed);
  LOCKSTEP_TRY(graph.context.cluster.agree(fits ? outcomes.allocate(graph.context, sizes)
                                                : absl::CancelledError(cut::kMemory)));
  LOCKSTEP_ASSIGN(ShardExchange edges, ShardExchange::create(graph.context, sizeof(BackEdge)));
  LOCKSTEP_ASSIGN(ShardExchange updates,
                  ShardExchange::create(graph.context, OutcomeUpdate::kSize));
  LOCKSTEP_TRY(OutcomeSweep(graph, result, outcomes, edges, updates).run());
  return spread_outcomes(graph.context, edges, updates, outcomes);
}

}  // namespace lockstep
