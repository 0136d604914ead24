#include "traverse/analysis/back_edges.h"

#include <algorithm>
#include <span>

#include "traverse/analysis/outcomes.h"

namespace lockstep {
namespace {

// Each shard's edges lie in runs that are sorted by target and small enough to be resident.
class FateSpreader {
 public:
  FateSpreader(Crew& crew, ShardArrays& fates)
      : crew_(crew),
        fates_(fates),
        run_size_(crew.plan.array_bytes / crew.pool.workers() / sizeof(BackEdge) + 1) {}

  absl::Status index(const Mail& edges, Mail& news) {
    std::array<std::uint64_t, kShards> sizes{};
    for (unsigned shard = 0; shard < kShards; ++shard) {
      sizes[shard] = edges.count(shard) * sizeof(BackEdge);
    }
    LOCKSTEP_TRY(runs_.allocate(crew_, sizes));
    return edges.for_each_shard([&](unsigned worker, unsigned shard) {
      LOCKSTEP_TRY(crew_.poll(worker));
      LOCKSTEP_TRY(edges.read(shard, [&](Messages some) {
        store(worker, shard, some, news.outbox(worker));
        return absl::OkStatus();
      }));
      for (std::size_t first = 0; first < counts_[shard]; first += run_size_) {
        std::ranges::sort(run_at(worker, shard, first), {}, &BackEdge::target);
      }
      return absl::OkStatus();
    });
  }

  absl::Status pass_on(const Mail& news, Mail& further) {
    LOCKSTEP_TRY(crew_.poll(0));
    return news.for_each_shard([&](unsigned worker, unsigned shard) {
      std::vector<std::uint32_t> changed;
      LOCKSTEP_TRY(news.read(shard, [&](Messages some) {
        apply(some, fates_.use(worker, shard), changed);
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
  void store(unsigned worker, unsigned shard, Messages edges, Spool& outbox) {
    const std::uint8_t* const fates = fates_.use(worker, shard);
    std::size_t count = counts_[shard];
    BackEdge* run = nullptr;
    for (std::size_t at = 0; at < edges.count; ++at) {
      BackEdge edge{};
      std::memcpy(&edge, edges.data + at * sizeof edge, sizeof edge);
      const std::uint8_t ends = fates[edge.target] & fate::kEnds;
      if (ends != 0) FateNews::post(outbox, edge.source_shard, edge.source, ends);
      if ((ends & fate::kCanWin) != 0) continue;
      const std::size_t place = count % run_size_;
      if (run == nullptr || place == 0) run = run_at(worker, shard, count - place).data();
      run[place] = edge;
      ++count;
    }
    counts_[shard] = count;
  }

  static void apply(Messages news, std::uint8_t* fates, std::vector<std::uint32_t>& changed) {
    for (std::size_t at = 0; at < news.count; ++at) {
      const auto [position, bits] = FateNews::at(news, at);
      if ((fates[position] & fate::kCanWin) != 0 || (bits & ~fates[position]) == 0) continue;
      fates[position] |= bits;
      changed.push_back(position);
    }
  }

  void tell_sources(unsigned worker, unsigned shard, std::vector<std::uint32_t>& changed,
                    Mail& further) {
    if (changed.empty()) return;
    std::ranges::sort(changed);
    const std::uint8_t* const fates = fates_.use(worker, shard);
    for (std::size_t first = 0; first < counts_[shard]; first += run_size_) {
      const std::span<const BackEdge> run = run_at(worker, shard, first);
      auto edge = run.begin();
      for (const std::uint32_t target : changed) {
        edge = std::ranges::lower_bound(edge, run.end(), target, {}, &BackEdge::target);
        for (; edge != run.end() && edge->target == target; ++edge) {
          FateNews::post(further.outbox(worker), edge->source_shard, edge->source,
                         fates[target] & fate::kEnds);
        }
      }
    }
    changed.clear();
  }

  Crew& crew_;
  ShardArrays& fates_;
  std::size_t run_size_;
  ShardArrays runs_;
  std::array<std::size_t, kShards> counts_{};
};

}  // namespace

absl::Status spread_fates(Crew& crew, Mail& edges, Mail& news, ShardArrays& fates) {
  FateSpreader spreader(crew, fates);
  LOCKSTEP_TRY(edges.deliver());
  LOCKSTEP_TRY(crew.cluster.agree(spreader.index(edges, news)));
  edges.clear();
  LOCKSTEP_ASSIGN(Mail further, Mail::create(crew, FateNews::kSize));
  for (bool more = true; more;) {
    LOCKSTEP_TRY(news.deliver());
    const absl::Status passed = spreader.pass_on(news, further);
    LOCKSTEP_ASSIGN(more, crew.cluster.any(passed, !further.empty()));
    news.clear();
    std::swap(news, further);
  }
  return absl::OkStatus();
}

}  // namespace lockstep
