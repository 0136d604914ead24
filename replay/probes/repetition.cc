#include <thread>

#include "replay/probes/probes.h"

namespace lockstep {

Probed probe_repeatable(const Runtime& runtime, ReferenceRuns runs) {
  // A program that seeds itself from time() repeats itself within one second.
  const auto next = std::chrono::ceil<std::chrono::seconds>(std::chrono::system_clock::now());
  std::this_thread::sleep_until(next + std::chrono::milliseconds(20));
  return probe_each_run(runtime, runs, false, [](Cursor& cursor, const ReferenceRun& run) {
    return follow_from_reset(cursor, run, run.size(), "two blank runs differ");
  });
}

Probed probe_second_reset(const Runtime& runtime, const ReferenceRun& run) {
  return probe_each_run(
      runtime, {&run, 1}, false, [&](Cursor& cursor, const ReferenceRun&) -> Probed {
        const std::string what = "a run after a second reset differs from a blank one";
        LOCKSTEP_PROBE(follow_from_reset(cursor, run, run.size(), what));
        return follow_from_reset(cursor, run, run.size(), what);
      });
}

Probed probe_refusals(const Runtime& runtime, ReferenceRuns runs) {
  return probe_each_run(
      runtime, runs, false, [](Cursor& cursor, const ReferenceRun& run) -> Probed {
        const std::string what = "play differs once the refused commands before it are left out";
        LOCKSTEP_PROBE(follow_from_reset(cursor, run, 0, what));
        for (std::size_t position = 0; position < run.size(); ++position) {
          if (!run.replies[position + 1].ok()) continue;
          LOCKSTEP_PROBE(follow(cursor, run, position, position + 1, what));
        }
        return std::nullopt;
      });
}

}  // namespace lockstep
