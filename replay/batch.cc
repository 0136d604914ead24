#include "replay/batch.h"

#include <mutex>

#include "base/os/workers.h"
#include "base/thread_pool.h"
#include "replay/trace_replay.h"

namespace lockstep {

std::vector<ReplayResult> ReplayBatch::run(std::span<const std::string> traces) const {
  unsigned workers = threads != 0 ? threads : available_processors();
  if (threads == 0 && runtime) workers = runtime->traits().copies_within(workers);
  std::vector<ReplayResult> results(traces.size());
  std::vector<bool> is_done(traces.size());
  std::size_t reported = 0;
  std::mutex mutex;
  BuiltInGames built_in(runtime_options);
  for_each_in_parallel(traces.size(), workers, [&](std::size_t index) {
    ReplayOptions own = options_for ? options_for(index) : options;
    own.threads = static_cast<unsigned>(std::max<std::size_t>(workers / traces.size(), 1));
    ReplayResult result =
        runtime ? replay(traces[index], *runtime, own) : built_in.replay(traces[index], own);
    if (baseline) baseline->judge(result);
    if (on_replayed) on_replayed(index);
    const std::lock_guard lock(mutex);
    results[index] = std::move(result);
    is_done[index] = true;
    for (; reported < traces.size() && is_done[reported]; ++reported) {
      if (on_result) on_result(results[reported]);
    }
  });
  return results;
}

judge::Verdict verdict_of(const ReplayResult& result) {
  judge::Verdict verdict;
  if (result.verdict == Verdict::error) return verdict.add_error(result.error);
  const bool has_gap =
      result.verdict == Verdict::unverified || result.ends_unhashed || result.frames_not_played > 0;
  return verdict.add_evidence(!has_gap)
      .add_finding(result.verdict == Verdict::diverged && !result.matches_baseline)
      .add_caveats(result.caveats);
}

judge::Verdict verdict_of(std::span<const ReplayResult> results) {
  judge::Verdict verdict;
  for (const ReplayResult& result : results) verdict.add_part(verdict_of(result));
  return verdict;
}

}  // namespace lockstep
