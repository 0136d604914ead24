#include "replay/log/diff.h"

#include <algorithm>

#include "base/cat.h"
#include "base/text.h"

namespace lockstep::logs {
namespace {

absl::Status diff_files(const DiffOptions& options, ReplayResult& result) {
  if (result.trace == "-" && result.runtime == "-") {
    return bad_input("only one of the two sides can be standard input");
  }
  LOCKSTEP_ASSIGN(Log expected, Log::open(result.trace));
  LOCKSTEP_ASSIGN(Log actual, Log::open(result.runtime));
  LOCKSTEP_TRY(apply_options(options.logs, std::array{&expected, &actual}));
  if (expected.trace() != nullptr && actual.trace() != nullptr && options.frame_offset == 0) {
    return diff_traces(*expected.trace(), *actual.trace(), options, result);
  }
  result.is_of_logs = true;
  return diff_logs(expected, actual, options, result);
}

}  // namespace

ReplayResult diff(const std::string& expected, const std::string& actual,
                  const DiffOptions& options) {
  const FieldMask& mask = options.replay.mask;
  ReplayResult result{.trace = expected,
                      .runtime = actual,
                      .ignored = mask.left_out(),
                      .caveats = caveats_of(mask)};
  result.error = diff_files(options, result);
  if (!result.error.ok()) result.verdict = Verdict::error;
  return result;
}

void judge_lengths(std::uint64_t expected, std::uint64_t actual, RunJudge::Position end,
                   const ReplayOptions& options, RunJudge& judge, ReplayResult& result) {
  if (expected == actual) return;
  const bool is_shorter = actual < expected;
  const std::string text = cat(is_shorter ? result.runtime : result.trace, " ends after ",
                               counted(std::min(expected, actual), "frame"), ", and ",
                               is_shorter ? result.trace : result.runtime, " after ",
                               with_commas(std::max(expected, actual)));
  if (std::ranges::count(options.mask.ignore.patterns(), kFramesPointer) > 0) {
    return result.add_caveat({Caveat::Kind::let_through, text});
  }
  judge.note_divergence({.fields = {{std::string(kFramesPointer), cat(expected), cat(actual)}}},
                        end);
  result.divergence->notes.push_back(text + ".");
}

}  // namespace lockstep::logs
