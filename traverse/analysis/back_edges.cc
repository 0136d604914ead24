#include "traverse/analysis/back_edges.h"

#include <algorithm>

namespace lockstep {
namespace {

// One bit that goes backwards along the edges. Each test is of the outcome under a mask.
struct Wave {
  std::uint8_t bit;
  std::uint8_t start_mask, start;  // The states that tell their predecessors at first.
  std::uint8_t take_mask, take;    // Those that take the bit.
  bool goes_on;
};

constexpr Wave kWaves[] = {
    {outcome::kCanWin, outcome::kCanWin, outcome::kCanWin, outcome::kCanWin, 0, true},
    {outcome::kCanLose, outcome::kEnds, outcome::kCanLose, outcome::kEnds, 0, true},
    {outcome::kCrosses, outcome::kCanWin, 0, outcome::kCanWin, outcome::kCanWin, false},
};

// A shard's states whose predecessors have yet to be told. Those that do not fit in the queue are
// marked with kUntold, and found by a scan that goes round the shard.
struct alignas(64) Untold {
  std::vector<std::uint32_t> queue;
  std::uint32_t marked = 0;
  std::uint32_t scanned = 0;
};

class OutcomeSpreader {
 public:
  OutcomeSpreader(StateGraph& graph, Analysis& analysis, ShardExchange& updates)
      : context_(graph.context),
        sizes_(graph.levels.sizes()),
        analysis_(analysis),
        updates_(updates),
        queue_size_(
            std::clamp<std::size_t>(context_.plan.exchange_bytes / kShards / 64, 16, 1024)) {}

  absl::Status begin(const Wave& wave) {
    wave_ = wave;
    return context_.pool.run(kShards, true, [this](unsigned worker, std::size_t shard) {
      if (analysis_.edges[shard].empty()) return absl::OkStatus();
      std::uint32_t marked = 0;
      for (std::uint8_t& bits : std::span(analysis_.outcomes.use(worker, shard), sizes_[shard])) {
        const bool starts = (bits & wave_.start_mask) == wave_.start;
        bits = (bits & ~outcome::kUntold) | (starts ? outcome::kUntold : 0);
        marked += starts ? 1 : 0;
      }
      untold_[shard] = {.marked = marked};
      return absl::OkStatus();
    });
  }

  // Collective. False if there was nothing left to tell.
  absl::StatusOr<bool> step() {
    std::vector<unsigned> shards;
    std::size_t waiting = 0;
    for (unsigned shard = 0; shard < kShards; ++shard) {
      const std::size_t count = untold_[shard].queue.size() + untold_[shard].marked;
      if (count > 0) shards.push_back(shard);
      waiting += count;
    }
    absl::Status told = context_.poll(0);
    if (told.ok()) {
      told = context_.pool.run(
          shards.size(), waiting > kShards,
          [&](unsigned worker, std::size_t at) { return tell_sources(worker, shards[at]); });
    }
    LOCKSTEP_ASSIGN(const bool any, context_.cluster.any(told, waiting > 0));
    LOCKSTEP_TRY(updates_.deliver());
    LOCKSTEP_TRY(
        context_.cluster.agree(updates_.for_each_shard([this](unsigned worker, unsigned shard) {
          return updates_.read(shard, [&](Messages some) {
            apply(some, shard, analysis_.outcomes.use(worker, shard));
            return absl::OkStatus();
          });
        })));
    updates_.clear();
    return any;
  }

 private:
  absl::Status tell_sources(unsigned worker, unsigned shard) {
    auto& [queue, marked, scanned] = untold_[shard];
    std::uint8_t* const outcomes = marked > 0 ? analysis_.outcomes.use(worker, shard) : nullptr;
    for (; marked > 0 && queue.size() < queue_size_;
         scanned = scanned + 1 == sizes_[shard] ? 0 : scanned + 1) {
      if ((outcomes[scanned] & outcome::kUntold) == 0) continue;
      outcomes[scanned] &= ~outcome::kUntold;
      queue.push_back(scanned);
      --marked;
    }
    std::ranges::sort(queue);
    std::vector<StateNumber> sources;
    absl::Status read = analysis_.edges[shard].sources_of(queue, sources, [&] {
      MessageBuffer& outbox = updates_.outbox(worker);
      for (const StateNumber source : sources) OutcomeUpdate::post(outbox, source, 0);
      sources.clear();
    });
    queue.clear();
    return read;
  }

  void apply(Messages updates, unsigned shard, std::uint8_t* outcomes) {
    const Wave wave = wave_;
    Untold& untold = untold_[shard];
    const bool passes_on = wave.goes_on && !analysis_.edges[shard].empty();
    for (std::size_t at = 0; at < updates.count; ++at) {
      const std::uint32_t position = OutcomeUpdate::at(updates, at).position;
      if ((outcomes[position] & wave.take_mask) != wave.take) continue;
      outcomes[position] |= wave.bit;
      if (!passes_on) continue;
      if (untold.queue.size() < queue_size_) {
        untold.queue.push_back(position);
      } else {
        outcomes[position] |= outcome::kUntold;
        ++untold.marked;
      }
    }
  }

  SearchContext& context_;
  const ShardSizes& sizes_;
  Analysis& analysis_;
  ShardExchange& updates_;
  std::size_t queue_size_;
  Wave wave_{};
  std::array<Untold, kShards> untold_;
};

}  // namespace

absl::Status spread_outcomes(StateGraph& graph, Analysis& analysis,
                             AnalysisCheckpoints& checkpoints) {
  SearchContext& context = graph.context;
  const std::size_t room =
      std::max<std::size_t>(2 * context.plan.array_bytes / context.pool.workers(), 1 << 12);
  const auto index = [&](unsigned worker, std::size_t shard) {
    LOCKSTEP_TRY(context.poll(worker));
    return analysis.edges[shard].index(graph.levels.sizes()[shard], room);
  };
  LOCKSTEP_TRY(context.cluster.agree(context.pool.run(kShards, true, index)));
  LOCKSTEP_ASSIGN(ShardExchange updates, ShardExchange::create(context, OutcomeUpdate::kSize));
  OutcomeSpreader spreader(graph, analysis, updates);
  for (const Wave& wave : kWaves) {
    LOCKSTEP_TRY(spreader.begin(wave));
    for (bool more = true; more;) {
      LOCKSTEP_ASSIGN(more, spreader.step());
      LOCKSTEP_TRY(checkpoints.save_if_due(analysis));
    }
  }
  return absl::OkStatus();
}

}  // namespace lockstep
