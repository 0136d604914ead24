#include "traverse/analysis/softlocks.h"

#include <algorithm>
#include <unordered_map>

#include "traverse/analysis/outcomes.h"
#include "traverse/store/state_table.h"

namespace lockstep {
namespace {

constexpr std::size_t kOutcomeBytesAlwaysAllowed = std::size_t{256} << 10;

struct ActionBytes {
  std::size_t operator()(const Action& action) const {
    return hash_bytes({reinterpret_cast<const char*>(&action), sizeof action});
  }
  bool operator()(const Action& a, const Action& b) const {
    return a.hold == b.hold && same_action(a, b);
  }
};

struct alignas(64) TrapTally {
  Traps traps;
  std::unordered_map<Action, CrossingTally, ActionBytes, ActionBytes> crossings;
};

// A query is a successor's key, then the record and the choice that it came from.
class TrapCounter {
 public:
  TrapCounter(StateGraph& graph, const SearchResult& result, ShardArrays& outcomes)
      : graph_(graph),
        result_(result),
        outcomes_(outcomes),
        query_size_(graph.layout.key_size() + graph.layout.size() + sizeof(std::uint32_t)),
        tallies_(graph.context.pool.workers()) {}

  absl::StatusOr<Traps> run() {
    LOCKSTEP_ASSIGN(const bool any_trap,
                    graph_.context.cluster.any(absl::OkStatus(), owns_a_trap()));
    if (!any_trap) return Traps{};
    LOCKSTEP_ASSIGN(
        ShardExchange queries,
        graph_.exchange({graph_.layout.key_size(), graph_.layout.size()}, sizeof(std::uint32_t)));
    LevelBelow below(graph_.levels);
    const StateStore::Located take = [this](auto... located) { count_crossings(located...); };
    for (depth_ = graph_.levels.count(); depth_-- > 0;) {
      const auto visit = [&](const StateGraph::Batch& batch) {
        count_traps(batch);
        return ask(batch, queries.outbox(batch.worker));
      };
      LOCKSTEP_TRY(graph_.walk(depth_, visit, &queries,
                               [&] { return graph_.store->locate(queries, below, take); }));
      below.rise_above(graph_.levels.at(depth_));
    }
    return total();
  }

 private:
  static bool can_win(std::uint8_t bits) { return (bits & outcome::kCanWin) != 0; }
  static bool is_stuck(std::uint8_t bits) { return (bits & outcome::kEnds) == 0; }

  bool owns_a_trap() {
    for (unsigned shard = 0; shard < kShards; ++shard) {
      const std::uint8_t* const outcomes = outcomes_.use(0, shard);
      if (!std::all_of(outcomes, outcomes + graph_.levels.sizes()[shard], can_win)) return true;
    }
    return false;
  }

  const std::uint8_t* outcomes_of(const StateGraph::Batch& batch) {
    return outcomes_.use(batch.worker, batch.slice.shard) + batch.slice.begin;
  }

  void count_traps(const StateGraph::Batch& batch) {
    Traps& traps = tallies_[batch.worker].traps;
    const std::uint8_t* const outcomes = outcomes_of(batch);
    for (std::size_t at = 0; at < batch.slice.count; ++at) {
      if (can_win(outcomes[at])) continue;
      const std::string_view record = graph_.raw_text(batch.worker, graph_.record_in(batch, at));
      ++traps.softlocks;
      traps.nearest_softlock.offer(depth_, record);
      if (!is_stuck(outcomes[at])) continue;
      ++traps.stuck;
      traps.nearest_stuck.offer(depth_, record);
    }
  }

  absl::Status ask(const StateGraph::Batch& batch, MessageBuffer& outbox) {
    if (!result_.exhausted && depth_ + 1 == graph_.levels.count()) return absl::OkStatus();
    const std::uint8_t* const outcomes = outcomes_of(batch);
    const auto keep = [&](std::uint32_t at) {
      return can_win(outcomes[at]) && (outcomes[at] & outcome::kCrosses) != 0;
    };
    const RecordLayout layout = graph_.layout;
    const auto post = [&](const StateGraph::Found& found) {
      for (std::size_t at = 0; at < found.count; ++at) {
        if (found.statuses[at] != LOCKSTEP_RUNNING) continue;
        std::uint8_t* const query = outbox.append(found.shard_of(at, layout));
        std::uint8_t* const source = query + layout.key_size();
        copy_padded(query, found.stored + at * layout.size(), layout.key_size());
        copy_padded(source, graph_.record_in(batch, found.origin_of(at)), layout.size());
        std::memcpy(source + layout.size(), &found.choices[at], sizeof(std::uint32_t));
      }
    };
    return graph_.expand(batch, keep, post);
  }

  void count_crossings(unsigned worker, unsigned shard, Messages queries,
                       const std::uint32_t* positions) {
    const std::uint8_t* const outcomes = outcomes_.use(worker, shard);
    const RecordLayout& layout = graph_.layout;
    for (std::size_t at = 0; at < queries.count; ++at) {
      if (positions[at] == StateTable::kAbsent || can_win(outcomes[positions[at]])) continue;
      const std::uint8_t* const source = queries.data + at * query_size_ + layout.key_size();
      std::uint32_t choice = 0;
      std::memcpy(&choice, source + layout.size(), sizeof choice);
      const std::string_view raw = graph_.raw_text(worker, source);
      CrossingTally& tally =
          tallies_[worker].crossings[graph_.space.action_of(worker, as_bytes(raw), choice)];
      ++tally.transitions;
      tally.into_stuck += is_stuck(outcomes[positions[at]]);
      tally.source.offer(depth_, raw);
    }
  }

  Traps total() {
    Traps traps;
    for (const TrapTally& tally : tallies_) {
      traps.merge(tally.traps);
      for (const auto& [action, crossing] : tally.crossings) {
        traps.crossings[encode(graph_.space.command_for(action))].merge(crossing);
      }
    }
    return graph_.context.merged(std::move(traps));
  }

  StateGraph& graph_;
  const SearchResult& result_;
  ShardArrays& outcomes_;
  std::size_t query_size_;
  std::size_t depth_ = 0;
  std::vector<TrapTally> tallies_;
};

absl::Status finish(StateGraph& graph, const SearchResult& result, Analysis& analysis,
                    AnalysisCheckpoints& checkpoints) {
  LOCKSTEP_TRY(find_outcomes(graph, result, analysis, checkpoints));
  LOCKSTEP_ASSIGN(analysis.traps, TrapCounter(graph, result, analysis.outcomes).run());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Traps> find_traps(StateGraph& graph, const SearchResult& result,
                                 std::size_t outcome_bytes, AnalysisCheckpoints& checkpoints) {
  SearchContext& context = graph.context;
  Analysis analysis{.edges = edge_stores(context)};
  // Each worker has one shard's outcomes resident at the least.
  const bool fits =
      std::uint64_t{std::ranges::max(graph.levels.sizes())} * context.pool.workers() <=
      std::max(outcome_bytes, kOutcomeBytesAlwaysAllowed);
  LOCKSTEP_TRY(context.cluster.agree(
      fits ? analysis.outcomes.allocate(context, graph.levels.sizes(), outcome_bytes)
           : absl::CancelledError(cut::kMemory)));
  LOCKSTEP_ASSIGN(const bool resumes, checkpoints.load(analysis));
  if (!resumes) LOCKSTEP_TRY(begin_outcomes(graph, result, analysis));
  graph.kept.reset();
  if (analysis.traps) return *std::move(analysis.traps);
  const absl::Status finished = finish(graph, result, analysis, checkpoints);
  if (finished.ok() || absl::IsCancelled(finished)) LOCKSTEP_TRY(checkpoints.save(analysis));
  LOCKSTEP_TRY(finished);
  return *std::move(analysis.traps);
}

}  // namespace lockstep
