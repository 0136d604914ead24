#include "traverse/search/level_builder.h"

#include <bit>

namespace lockstep {
namespace {

struct alignas(64) LevelTally {
  std::uint64_t transitions = 0;
  std::uint64_t states = 0;
  std::uint64_t wins = 0;
  bool saw_win = false;
  bool saw_loss = false;
  std::map<std::uint32_t, NearestState> first;

  void merge(const LevelTally& other) {
    transitions += other.transitions;
    states += other.states;
    wins += other.wins;
    saw_win = saw_win || other.saw_win;
    saw_loss = saw_loss || other.saw_loss;
    for (const auto& [mark, nearest] : other.first) first[mark].merge(nearest);
  }
  void fields(auto& archive) { archive(transitions, states, wins, saw_win, saw_loss, first); }
};

class LevelBuilder {
 public:
  LevelBuilder(StateGraph& graph, ShardExchange& exchange, SearchResult& result)
      : graph_(graph),
        exchange_(exchange),
        result_(result),
        depth_(graph.levels.count()),
        has_marks_(graph.space.has_marks()),
        tallies_(graph.context.pool.workers()) {
    for (const auto& [mark, nearest] : result.first) {
      if (mark == kWinMark) continue;
      seen_.resize(mark / 64 + 1);
      seen_.back() |= std::uint64_t{1} << (mark % 64);
    }
  }

  absl::Status build() {
    LOCKSTEP_TRY(depth_ == 0 ? add_entry() : expand_last_level());
    const absl::Status pushed =
        graph_.context.cluster.agree(graph_.levels.push(graph_.store->sizes()));
    if (!pushed.ok() && graph_.levels.count() > depth_) graph_.levels.pop();
    LOCKSTEP_TRY(pushed);
    for (const Slice& slice : graph_.levels.at(depth_)) tallies_[0].states += slice.count;
    LevelTally tally = collect();
    if (tally.states > 0 && (has_marks_ || tally.saw_win)) {
      const absl::Status inspected = inspect_new_level();
      if (!inspected.ok()) graph_.levels.pop();
      LOCKSTEP_TRY(inspected);
      tally.merge(collect());
    }
    commit(tally);
    return absl::OkStatus();
  }

 private:
  absl::Status add_entry() {
    const Space::Entry& entry = graph_.space.entry();
    const std::string padded = entry.record + std::string(kRecordPadding, '\0');
    const auto status = static_cast<std::uint8_t>(entry.status);
    if (graph_.context.cluster.leads()) {
      route(0, {.count = 1, .records = as_bytes(padded), .statuses = &status});
    }
    LOCKSTEP_TRY(exchange_.deliver());
    LOCKSTEP_TRY(graph_.context.cluster.agree(graph_.store->add(exchange_)));
    exchange_.clear();
    return absl::OkStatus();
  }

  absl::Status expand_last_level() {
    const auto visit = [this](const StateGraph::Batch& batch) {
      return graph_.expand(batch, graph_.running_in(batch, result_.wins_by_depth.back() > 0),
                           [&](const Space::Successors& successors, const std::uint32_t*) {
                             tallies_[batch.worker].transitions += successors.count;
                             route(batch.worker, successors);
                           });
    };
    LOCKSTEP_TRY(graph_.walk(depth_ - 1, visit, &exchange_,
                             [this] { return graph_.store->add(exchange_); }));
    return graph_.share_updates();
  }

  void route(unsigned worker, const Space::Successors& successors) {
    // Copies, which the byte writes cannot alias, keep this hottest loop in registers.
    graph_.layout.specialise([this, worker, &successors](const auto layout) {
      MessageBuffer& outbox = exchange_.outbox(worker);
      const std::uint8_t* record = successors.records;
      for (const std::uint8_t status : std::span(successors.statuses, successors.count)) {
        if (status == LOCKSTEP_RUNNING || keeps_ending(worker, status, record)) [[likely]] {
          layout.copy(outbox.append(layout.shard_of(record)), record);
        }
        record += layout.size();
      }
    });
  }

  // A won state is stored and looked at later; a lost one is only looked at.
  [[gnu::noinline]] bool keeps_ending(unsigned worker, std::uint8_t status,
                                      const std::uint8_t* record) {
    if (status == LOCKSTEP_WON) tallies_[worker].saw_win = true;
    if (status == LOCKSTEP_LOST) tallies_[worker].saw_loss = true;
    if (status == LOCKSTEP_LOST && has_marks_) inspect(worker, record);
    return status != LOCKSTEP_LOST;
  }

  absl::Status inspect_new_level() {
    return graph_.walk(depth_, [this](const StateGraph::Batch& batch) {
      for (std::size_t at = 0; at < batch.slice.count; ++at) {
        inspect(batch.worker, batch.records + at * graph_.layout.size());
      }
      return absl::OkStatus();
    });
  }

  void inspect(unsigned worker, const std::uint8_t* record) {
    LevelTally& tally = tallies_[worker];
    const auto [status, marks] = graph_.space.inspect(worker, record);
    const std::string_view bytes = as_text(record, graph_.layout.size());
    if (status == GameStatus::won) {
      ++tally.wins;
      tally.first[kWinMark].offer(depth_, bytes);
    }
    for (std::uint32_t word = 0; word < marks.size(); ++word) {
      std::uint64_t fresh = marks[word] & ~(word < seen_.size() ? seen_[word] : 0);
      for (; fresh != 0; fresh &= fresh - 1) {
        tally.first[word * 64 + std::countr_zero(fresh)].offer(depth_, bytes);
      }
    }
  }

  LevelTally collect() {
    LevelTally total;
    for (LevelTally& tally : tallies_) total.merge(std::exchange(tally, {}));
    return graph_.context.merged(std::move(total));
  }

  void commit(const LevelTally& tally) {
    result_.transitions += tally.transitions;
    result_.saw_loss = result_.saw_loss || tally.saw_loss;
    for (const auto& [mark, nearest] : tally.first) result_.first[mark].merge(nearest);
    result_.exhausted = tally.states == tally.wins;
    if (tally.states == 0) {
      graph_.levels.pop();
      return;
    }
    result_.states_by_depth.push_back(tally.states);
    result_.wins_by_depth.push_back(tally.wins);
  }

  StateGraph& graph_;
  ShardExchange& exchange_;
  SearchResult& result_;
  std::size_t depth_;
  bool has_marks_;
  std::vector<std::uint64_t> seen_;  // The marks of earlier levels.
  std::vector<LevelTally> tallies_;
};

}  // namespace

absl::Status build_level(StateGraph& graph, ShardExchange& exchange, SearchResult& result) {
  return LevelBuilder(graph, exchange, result).build();
}

}  // namespace lockstep
