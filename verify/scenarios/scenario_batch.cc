#include "verify/scenarios/scenario_batch.h"

#include <algorithm>
#include <mutex>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/os/file.h"
#include "base/os/interrupt.h"
#include "base/os/ipc/delegate.h"
#include "base/thread_pool.h"

namespace lockstep {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

ScenarioResult not_started(const ScenarioPart& part, std::string_view why) {
  return {.scenario = part.scenario, .notes = cat("lockstep: not started: ", why, "\n")};
}

ScenarioResult run_part(const ScenarioBatch& batch, const ScenarioPart& part) {
  ProcessOptions process{
      {own_program_path(), batch.words.at(0), ScenarioPart::kOption, part.text()}};
  process.command.insert(process.command.end(), batch.words.begin() + 1, batch.words.end());
  const Clock::time_point began = Clock::now();
  absl::StatusOr<ProcessResult> ran = run_delegate(process, batch.input);
  if (!ran.ok()) {
    ScenarioResult result = not_started(part, message_of(ran.status()));
    result.code = exit_code_of(ran.status());
    return result;
  }
  ScenarioResult result{part.scenario, static_cast<ExitCode>(ran->exit_status),
                        std::move(ran->output), std::move(ran->error_tail),
                        std::chrono::duration_cast<milliseconds>(Clock::now() - began)};
  if (ran->exit_status > static_cast<int>(ExitCode::inconclusive)) {
    result.code = was_interrupted() ? ExitCode::inconclusive : ExitCode::runtime_failed;
    result.notes += cat("lockstep: its process ended with status ", ran->exit_status, "\n");
  }
  return result;
}

}  // namespace

absl::StatusOr<ScenarioPart> ScenarioPart::parse(const std::string& text) {
  const std::vector<std::string> fields = absl::StrSplit(text, absl::MaxSplits('/', 3));
  ScenarioPart part;
  std::int64_t time = 0;
  if (fields.size() != 4 || !absl::SimpleAtoi(fields[0], &part.jobs) || part.jobs == 0 ||
      !absl::SimpleAtoi(fields[1], &time)) {
    return bad_input("expected JOBS/MILLISECONDS/STEM/SCENARIO");
  }
  return ScenarioPart{fields[3], fields[2], part.jobs, milliseconds(time)};
}

std::string ScenarioPart::text() const {
  return cat(jobs, "/", time.count(), "/", stem, "/", scenario);
}

std::vector<ScenarioResult> ScenarioBatch::run(std::span<const ScenarioPart> parts) const {
  const Deadline end = deadline_in(time);
  const auto at_once = static_cast<unsigned>(std::min<std::size_t>(jobs, parts.size()));
  std::vector<ScenarioResult> results(parts.size());
  std::vector<bool> is_done(parts.size());
  std::size_t done = 0;
  std::size_t not_passed = 0;
  std::size_t reported = 0;
  std::mutex mutex;
  for_each_in_parallel(parts.size(), at_once, [&](std::size_t index) {
    ScenarioPart part = parts[index];
    part.jobs = at_once;
    if (time.count() > 0) {
      const auto turns = static_cast<std::int64_t>((parts.size() - index + at_once - 1) / at_once);
      part.time = std::chrono::ceil<milliseconds>((end - Clock::now()) / turns);
    }
    const bool is_late = time.count() > 0 && part.time.count() <= 0;
    ScenarioResult result = was_interrupted() ? not_started(part, "the run was interrupted")
                            : is_late         ? not_started(part, "--max-time had run out")
                                              : run_part(*this, part);
    const std::lock_guard lock(mutex);
    not_passed += result.code == ExitCode::passed ? 0 : 1;
    results[index] = std::move(result);
    is_done[index] = true;
    for (; reported < parts.size() && is_done[reported]; ++reported) {
      if (on_result) on_result(results[reported]);
    }
    if (on_progress) on_progress(++done, not_passed);
  });
  return results;
}

ExitCode exit_code_of(std::span<const ScenarioResult> results) {
  ExitCode code = results.empty() ? ExitCode::inconclusive : ExitCode::passed;
  for (const ScenarioResult& result : results) code = worse(code, result.code);
  return code;
}

}  // namespace lockstep
