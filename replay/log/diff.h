#pragma once

#include <cstdint>
#include <string>

#include "replay/log/log.h"
#include "replay/run_judge.h"

namespace lockstep::logs {

struct DiffOptions {
  ReplayOptions replay;  ///< Its observer is not used, since there is no session.
  RunJudge::Observer observer;
  LogOptions logs;
  /// Row N of the expected side goes with row N + this of the actual one.
  std::int64_t frame_offset = 0;
};

/// Compares two traces or logs in constant memory. The result's `trace` is the expected side, and
/// its `runtime` the actual one.
[[nodiscard]] ReplayResult diff(const std::string& expected, const std::string& actual,
                                const DiffOptions& options);

/// The field that says that one side has more frames than the other.
inline constexpr std::string_view kFramesPointer = "/@frames";

// The parts of diff.

/// Two traces, with their commands and all keys of their replies.
absl::Status diff_traces(TraceReader& expected, TraceReader& actual, const DiffOptions& options,
                         ReplayResult& result);
/// Any two recordings, as rows of values.
absl::Status diff_logs(Log& expected, Log& actual, const DiffOptions& options,
                       ReplayResult& result);
/// Notes that one side ends before the other, at `end`.
void judge_lengths(std::uint64_t expected, std::uint64_t actual, RunJudge::Position end,
                   const ReplayOptions& options, RunJudge& judge, ReplayResult& result);

}  // namespace lockstep::logs
