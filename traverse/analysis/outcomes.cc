#include "traverse/analysis/outcomes.h"

#include <algorithm>

#include "traverse/analysis/back_edges.h"
#include "traverse/store/state_table.h"

namespace lockstep {
namespace {

// A query is a successor's key, then its source's StateNumber.
class OutcomeSweep {
 public:
  OutcomeSweep(StateGraph& graph, const SearchResult& result, Analysis& analysis,
               ShardExchange& updates)
      : graph_(graph),
        result_(result),
        analysis_(analysis),
        outcomes_(analysis.outcomes),
        updates_(updates),
        below_(graph.levels) {}

  absl::Status run(AnalysisCheckpoints& checkpoints) {
    LOCKSTEP_ASSIGN(ShardExchange queries,
                    graph_.exchange({graph_.layout.key_size()}, StateNumber::kSize));
    for (std::size_t depth = graph_.levels.count(); depth-- > 0;) {
      if (depth >= analysis_.levels_to_sweep) {
        LOCKSTEP_TRY(graph_.context.cluster.agree(graph_.levels.load(depth)));
      } else {
        LOCKSTEP_TRY(graph_.walk(
            depth, [&](const StateGraph::Batch& batch) { return ask(batch, depth, queries); },
            &queries, [&] { return answer_all(queries); }));
        analysis_.levels_to_sweep = depth;
        LOCKSTEP_TRY(checkpoints.save_if_due(analysis_));
      }
      below_.rise_above(graph_.levels.at(depth));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status ask(const StateGraph::Batch& batch, std::size_t depth, ShardExchange& queries) {
    std::uint8_t* const outcomes =
        outcomes_.use(batch.worker, batch.slice.shard) + batch.slice.begin;
    StateGraph::Keep keep = graph_.running_in(batch, result_.wins_by_depth[depth] > 0);
    if (keep) {
      for (std::uint32_t at = 0; at < batch.slice.count; ++at)
        outcomes[at] = keep(at) ? 0 : outcome::kCanWin;
      keep = [outcomes](std::uint32_t index) { return outcomes[index] == 0; };
    }
    return graph_.expand(batch, keep, [&](const StateGraph::Found& found) {
      post(batch.slice, found, outcomes, queries.outbox(batch.worker));
    });
  }

  void post(const Slice slice, const StateGraph::Found found, std::uint8_t* outcomes,
            MessageBuffer& outbox) const {
    const RecordLayout layout = graph_.layout;
    for (std::size_t at = 0; at < found.count; ++at) {
      const std::uint32_t origin = found.origin_of(at);
      if (found.statuses[at] != LOCKSTEP_RUNNING) {
        outcomes[origin] |=
            found.statuses[at] == LOCKSTEP_WON ? outcome::kCanWin : outcome::kCanLose;
        continue;
      }
      std::uint8_t* const query = outbox.append(found.shard_of(at, layout));
      copy_padded(query, found.stored + at * layout.size(), layout.key_size());
      StateNumber{slice.shard, slice.begin + origin}.write(query + layout.key_size());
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
      const auto source =
          StateNumber::at(queries.data + at * (key_size + StateNumber::kSize) + key_size);
      if (source.position == target && source.shard == shard) continue;
      std::uint8_t bits = outcomes[target] & (outcome::kEnds | outcome::kPending);
      if ((bits & outcome::kCanWin) != 0) {
        bits = outcome::kCanWin;
      } else if (target < settled_from || (bits & outcome::kPending) != 0) {
        bits |= outcome::kPending;
        analysis_.edges[shard].add(target, source);
      } else {
        bits |= outcome::kCrosses;
      }
      OutcomeUpdate::post(updates_.outbox(worker), source, bits);
    }
  }

  StateGraph& graph_;
  const SearchResult& result_;
  Analysis& analysis_;
  ShardArrays& outcomes_;
  ShardExchange& updates_;
  LevelBelow below_;
};

}  // namespace

absl::Status begin_outcomes(StateGraph& graph, const SearchResult& result, Analysis& analysis) {
  analysis.levels_to_sweep = graph.levels.count();
  if (graph.kept) {
    analysis.edges = std::move(graph.kept->edges);
    for (unsigned shard = 0; shard < kShards; ++shard) {
      const std::vector<std::uint8_t> ends = std::move(graph.kept->ends[shard]);
      std::copy_n(ends.begin(), graph.levels.sizes()[shard], analysis.outcomes.use(0, shard));
    }
    analysis.levels_to_sweep = 0;
  }
  if (result.exhausted || graph.levels.count() == 0) return absl::OkStatus();
  const std::size_t last = graph.levels.count() - 1;
  LOCKSTEP_TRY(graph.context.cluster.agree(graph.levels.load(last)));
  for (const Slice& slice : graph.levels.at(last)) {
    std::fill_n(analysis.outcomes.use(0, slice.shard) + slice.begin, slice.count, outcome::kCanWin);
  }
  analysis.levels_to_sweep = std::min(analysis.levels_to_sweep, last);
  return absl::OkStatus();
}

absl::Status find_outcomes(StateGraph& graph, const SearchResult& result, Analysis& analysis,
                           AnalysisCheckpoints& checkpoints) {
  if (analysis.levels_to_sweep > 0) {
    LOCKSTEP_ASSIGN(ShardExchange updates,
                    ShardExchange::create(graph.context, OutcomeUpdate::kSize));
    LOCKSTEP_TRY(OutcomeSweep(graph, result, analysis, updates).run(checkpoints));
  }
  return spread_outcomes(graph, analysis, checkpoints);
}

}  // namespace lockstep
