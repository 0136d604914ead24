#include "traverse/analysis/back_edges.h"

#include <algorithm>
#include <span>

#include "traverse/analysis/outcomes.h"

namespace lockstep {
namespace {

// Each shard's edges lie in runs that are sorted by target and small enough to be resident.
class OutcomeSpreader {
 public:
  OutcomeSpreader(SearchContext& context, ShardArrays& outcomes)
      : context_(context),
        outcomes_(outcomes),
        run_size_(context.plan.array_bytes / context.pool.workers() / sizeof(BackEdge) + 1) {}

  absl::Status index(const ShardExchange& edges, ShardExchange& updates) {
    std::array<std::uint64_t, kShards> sizes{};
    for (unsigned shard = 0; shard < kShards; ++shard) {
      sizes[shard] = edges.count(shard) * sizeof(BackEdge);
    }
    LOCKSTEP_TRY(runs_.allocate(context_, sizes));
    return edges.for_each_shard([&](unsigned worker, unsigned shard) {
      LOCKSTEP_TRY(context_.poll(worker));
      LOCKSTEP_TRY(edges.read(shard, [&](Messages some) {
        store(worker, shard, some, updates.outbox(worker));
        return absl::OkStatus();
      }));
      for (std::size_t first = 0; first < counts_[shard]; first += run_size_) {
        std::ranges::sort(run_at(worker, shard, first), {}, &BackEdge::target);
      }
      return absl::OkStatus();
    });
  }

  absl::Status pass_on(const ShardExchange& updates, ShardExchange& further) {
    LOCKSTEP_TRY(context_.poll(0));
    return updates.for_each_shard([&](unsigned worker, unsigned shard) {
      std::vector<std::uint32_t> changed;
      LOCKSTEP_TRY(updates.read(shard, [&](Messages some) {
        apply(some, outcomes_.use(worker, shard), changed);
        if (changed.size() > kMostChanged) tell_sources(worker, shard, changed, further);
        return absl::OkStatus();
      }));
      tell_sources(worker, shard, changed, further);
      return absl::OkStatus();
    });
  }

 private:
  static constexpr std::size_t kMostChanged = 8192;

  std::span<BackEdge> run_at(unsigned worker, unsigned shard, std::size_t first) {
    std::uint8_t* const bytes =
        runs_.use(worker, shard, first * sizeof(BackEdge), run_size_ * sizeof(BackEdge));
    return {reinterpret_cast<BackEdge*>(bytes), std::min(run_size_, counts_[shard] - first)};
  }

  // Tells each source what its target knows already. A target that can win learns nothing more.
  void store(unsigned worker, unsigned shard, Messages edges, MessageBuffer& outbox) {
    const std::uint8_t* const outcomes = outcomes_.use(worker, shard);
    std::size_t count = counts_[shard];
    BackEdge* run = nullptr;
    for (std::size_t at = 0; at < edges.count; ++at) {
      BackEdge edge{};
      std::memcpy(&edge, edges.data + at * sizeof edge, sizeof edge);
      const std::uint8_t ends = outcomes[edge.target] & outcome::kEnds;
      if (ends != 0) OutcomeUpdate::post(outbox, edge.source_shard, edge.source, ends);
      if ((ends & outcome::kCanWin) != 0) continue;
      const std::size_t place = count % run_size_;
      if (run == nullptr || place == 0) run = run_at(worker, shard, count - place).data();
      run[place] = edge;
      ++count;
    }
    counts_[shard] = count;
  }

  static void apply(Messages updates, std::uint8_t* outcomes, std::vector<std::uint32_t>& changed) {
    for (std::size_t at = 0; at < updates.count; ++at) {
      const auto [position, bits] = OutcomeUpdate::at(updates, at);
      if ((outcomes[position] & outcome::kCanWin) != 0 || (bits & ~outcomes[position]) == 0)
        continue;
      outcomes[position] |= bits;
      changed.push_back(position);
    }
  }

  void tell_sources(unsigned worker, unsigned shard, std::vector<std::uint32_t>& changed,
                    ShardExchange& further) {
    if (changed.empty()) return;
    std::ranges::sort(changed);
    const std::uint8_t* const outcomes = outcomes_.use(worker, shard);
    for (std::size_t first = 0; first < counts_[shard]; first += run_size_) {
      const std::span<const BackEdge> run = run_at(worker, shard, first);
      auto edge = run.begin();
      for (const std::uint32_t target : changed) {
        edge = std::ranges::lower_bound(edge, run.end(), target, {}, &BackEdge::target);
        for (; edge != run.end() && edge->target == target; ++edge) {
          OutcomeUpdate::post(further.outbox(worker), edge->source_shard, edge->source,
                              outcomes[target] & outcome::kEnds);
        }
      }
    }
    changed.clear();
  }

  SearchContext& context_;
  ShardArrays& outcomes_;
  std::size_t run_size_;
  ShardArrays runs_;
  std::array<std::size_t, kShards> counts_{};
};

}  // namespace

absl::Status spread_outcomes(SearchContext& context, ShardExchange& edges, ShardExchange& updates,
                             ShardArrays& outcomes) {
  OutcomeSpreader spreader(context, outcomes);
  LOCKSTEP_TRY(edges.deliver());
  LOCKSTEP_TRY(context.cluster.agree(spreader.index(edges, updates)));
  edges.clear();
  LOCKSTEP_ASSIGN(ShardExchange further, ShardExchange::create(context, OutcomeUpdate::kSize));
  for (bool more = true; more;) {
    LOCKSTEP_TRY(updates.deliver());
    const absl::Status passed = spreader.pass_on(updates, further);
    LOCKSTEP_ASSIGN(more, context.cluster.any(passed, !further.empty()));
    updates.clear();
    std::swap(updates, further);
  }
  return absl::OkStatus();
}

}  // namespace lockstep
