#include "traverse/analysis/outcomes.h"

#include <algorithm>

#include "traverse/analysis/back_edges.h"
#include "traverse/store/state_table.h"

namespace lockstep {
namespace {

// A query is a successor's key, then its source's position and shard.
constexpr std::size_t kSourceSize = 5;
constexpr std::size_t kFatesAlwaysAllowed = std::size_t{256} << 10;

class FateSweep {
 public:
  FateSweep(StateGraph& graph, const SearchResult& result, ShardArrays& fates, Mail& edges,
            Mail& news)
      : graph_(graph),
        result_(result),
        fates_(fates),
        edges_(edges),
        news_(news),
        below_(graph.levels) {}

  absl::Status run() {
    LOCKSTEP_ASSIGN(Mail queries,
                    Mail::create(graph_.crew, graph_.layout.key_size() + kSourceSize));
    for (std::size_t depth = graph_.levels.count(); depth-- > 0;) {
      LOCKSTEP_TRY(graph_.walk(
          depth, [&](const StateGraph::Batch& batch) { return ask(batch, depth, queries); },
          &queries, [&] { return answer_all(queries); }));
      below_.rise_above(graph_.levels.at(depth));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status ask(const StateGraph::Batch& batch, std::size_t depth, Mail& queries) {
    std::uint8_t* const fates = fates_.use(batch.worker, batch.slice.shard) + batch.slice.begin;
    if (!result_.exhausted && depth + 1 == graph_.levels.count()) {
      std::fill_n(fates, batch.slice.count, fate::kCanWin);
      return absl::OkStatus();
    }
    StateGraph::Keep keep = graph_.running_in(batch, result_.wins_by_depth[depth] > 0);
    if (keep) {
      for (std::uint32_t at = 0; at < batch.slice.count; ++at)
        fates[at] = keep(at) ? 0 : fate::kCanWin;
      keep = [fates](std::uint32_t index) { return fates[index] == 0; };
    }
    return graph_.expand(
        batch, keep, [&](const Space::Successors& successors, const std::uint32_t* origins) {
          post(batch.slice, successors, origins, fates, queries.outbox(batch.worker));
        });
  }

  void post(const Slice slice, const Space::Successors successors, const std::uint32_t* origins,
            std::uint8_t* fates, Spool& outbox) const {
    const RecordLayout layout = graph_.layout;
    for (std::size_t at = 0; at < successors.count; ++at) {
      const std::uint32_t origin = origins[successors.parents[at]];
      if (successors.statuses[at] != LOCKSTEP_RUNNING) {
        fates[origin] |= successors.statuses[at] == LOCKSTEP_WON ? fate::kCanWin : fate::kCanLose;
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

  absl::Status answer_all(const Mail& queries) {
    LOCKSTEP_TRY(graph_.crew.cluster.agree(graph_.store->locate(
        queries, below_,
        [this](unsigned worker, unsigned shard, Messages some, const std::uint32_t* positions) {
          answer(worker, shard, some, positions);
        })));
    LOCKSTEP_TRY(news_.deliver());
    LOCKSTEP_TRY(news_.for_each_shard([this](unsigned worker, unsigned shard) {
      std::uint8_t* const fates = fates_.use(worker, shard);
      return news_.read(shard, [fates](Messages some) {
        for (std::size_t at = 0; at < some.count; ++at) {
          const auto [position, bits] = FateNews::at(some, at);
          fates[position] |= bits;
        }
        return absl::OkStatus();
      });
    }));
    news_.clear();
    return absl::OkStatus();
  }

  void answer(unsigned worker, unsigned shard, Messages queries, const std::uint32_t* positions) {
    const std::uint8_t* const fates = fates_.use(worker, shard);
    const std::size_t key_size = graph_.layout.key_size();
    const std::uint32_t settled_from = below_.begin[shard];
    for (std::size_t at = 0; at < queries.count; ++at) {
      const std::uint32_t target = positions[at];
      if (target == StateTable::kAbsent) continue;
      std::uint8_t bits = fates[target] | (target < settled_from ? fate::kPending : 0);
      if (bits == 0) continue;
      if ((bits & fate::kCanWin) != 0) bits = fate::kCanWin;

      const std::uint8_t* const source = queries.data + at * (key_size + kSourceSize) + key_size;
      BackEdge edge{target, 0, source[sizeof edge.source]};
      std::memcpy(&edge.source, source, sizeof edge.source);
      if (edge.source == target && edge.source_shard == shard) continue;
      FateNews::post(news_.outbox(worker), edge.source_shard, edge.source, bits);
      if ((bits & fate::kPending) != 0) {
        std::memcpy(edges_.outbox(worker).append(shard), &edge, sizeof edge);
      }
    }
  }

  StateGraph& graph_;
  const SearchResult& result_;
  ShardArrays& fates_;
  Mail& edges_;
  Mail& news_;
  LevelBelow below_;
};

}  // namespace

absl::Status find_fates(StateGraph& graph, const SearchResult& result, ShardArrays& fates) {
  std::array<std::uint64_t, kShards> sizes{};
  std::ranges::copy(graph.levels.sizes(), sizes.begin());
  // Each worker has one shard's fates resident at the least.
  const bool fits = std::ranges::max(sizes) * graph.crew.pool.workers() <=
                    std::max(graph.crew.plan.array_bytes, kFatesAlwaysAllowed);
  LOCKSTEP_TRY(graph.crew.cluster.agree(fits ? fates.allocate(graph.crew, sizes)
                                             : absl::CancelledError(cut::kMemory)));
  LOCKSTEP_ASSIGN(Mail edges, Mail::create(graph.crew, sizeof(BackEdge)));
  LOCKSTEP_ASSIGN(Mail news, Mail::create(graph.crew, FateNews::kSize));
  LOCKSTEP_TRY(FateSweep(graph, result, fates, edges, news).run());
  return spread_fates(graph.crew, edges, news, fates);
}

}  // namespace lockstep
