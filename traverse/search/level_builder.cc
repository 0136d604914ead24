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
    for (const Slice& slice : graph_.levels.at(depth_)) {
      tallies_[0].states += slice.count;
      if (graph_.kept) graph_.kept->ends[slice.shard].resize(slice.begin + slice.count);
    }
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
    const auto found =
        graph_.as_found({.count = 1, .records = as_bytes(padded), .statuses = &status});
    LOCKSTEP_TRY(graph_.context.cluster.agree(found.status()));
    if (graph_.context.cluster.leads()) route(0, *found, nullptr);
    LOCKSTEP_TRY(exchange_.deliver());
    LOCKSTEP_TRY(graph_.context.cluster.agree(graph_.store->add(exchange_, {})));
    exchange_.clear();
    return absl::OkStatus();
  }

  absl::Status expand_last_level() {
    const auto visit = [this](const StateGraph::Batch& batch) {
      return graph_.expand(batch, graph_.running_in(batch, result_.wins_by_depth.back() > 0),
                           [&](const StateGraph::Found& found) {
                             tallies_[batch.worker].transitions += found.count;
                             route(batch.worker, found, &batch.slice);
                           });
    };
    StateStore::Located placed;
    if (graph_.kept) placed = [this](unsigned, auto... located) { keep_edges(located...); };
    LOCKSTEP_TRY(graph_.walk(depth_ - 1, visit, &exchange_,
                             [&] { return graph_.store->add(exchange_, placed); }));
    return graph_.share_updates();
  }

  void keep_edges(unsigned shard, Messages records, const std::uint32_t* positions) {
    EdgeStore& edges = graph_.kept->edges[shard];
    const std::size_t stride = exchange_.message_size();
    for (std::size_t at = 0; at < records.count; ++at) {
      const auto source = StateNumber::at(records.data + (at + 1) * stride - StateNumber::kSize);
      if (source.position != positions[at] || source.shard != shard)
        edges.add(positions[at], source);
    }
  }

  // `parents` is null for the entry.
  void route(unsigned worker, const StateGraph::Found& found, const Slice* parents) {
    if (!graph_.codec && !graph_.kept) return route_plainly(worker, found);
    const RecordLayout layout = graph_.layout;
    MessageBuffer& outbox = exchange_.outbox(worker);
    KeptEdges* const kept = parents != nullptr && graph_.kept ? &*graph_.kept : nullptr;
    for (std::size_t at = 0; at < found.count; ++at) {
      const std::uint8_t status = found.statuses[at];
      const std::uint32_t source = kept != nullptr ? parents->begin + found.origin_of(at) : 0;
      if (status != LOCKSTEP_RUNNING &&
          !keeps_ending(worker, status, found.records + at * graph_.raw_layout.size())) {
        if (kept != nullptr) kept->ends[parents->shard][source] |= outcome::kCanLose;
        continue;
      }
      std::uint8_t* const message = outbox.append(found.shard_of(at, layout));
      layout.copy(message, found.stored + at * layout.size());
      if (kept != nullptr) StateNumber{parents->shard, source}.write(message + layout.size());
    }
  }

  void route_plainly(unsigned worker, const Space::Successors& successors) {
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
        const GameStatus status =
            inspect(batch.worker, graph_.raw(batch.worker, graph_.record_in(batch, at)));
        if (status != GameStatus::won || !graph_.kept) continue;
        graph_.kept->ends[batch.slice.shard][batch.slice.begin + at] = outcome::kCanWin;
      }
      return absl::OkStatus();
    });
  }

  GameStatus inspect(unsigned worker, const std::uint8_t* record) {
    LevelTally& tally = tallies_[worker];
    const auto [status, marks] = graph_.space.inspect(worker, record);
    const std::string_view bytes = as_text(record, graph_.raw_layout.size());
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
    return status;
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
