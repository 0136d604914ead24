#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "replay/baseline.h"
#include "replay/judge/verdict.h"
#include "replay/replayer.h"

namespace lockstep {

/// The replay of many traces in parallel.
struct ReplayBatch {
  /// The results in the order of the traces.
  [[nodiscard]] std::vector<ReplayResult> run(std::span<const std::string> traces) const;

  std::optional<Runtime> runtime;  ///< Without one, each trace's own built-in game.
  RuntimeOptions runtime_options;
  ReplayOptions options;
  std::optional<ReplayBaseline> baseline;
  unsigned threads = 0;  ///< 0 for as many as the machine and the runtime allow.

  /// If set, it gives the options for one trace, which may observe it.
  std::function<ReplayOptions(std::size_t index)> options_for;
  /// Called on the thread that has replayed the trace.
  std::function<void(std::size_t index)> on_replayed;
  /// Called one at a time and in order, each as soon as the traces before it are done.
  std::function<void(const ReplayResult&)> on_result;
};

[[nodiscard]] judge::Verdict verdict_of(const ReplayResult& result);
[[nodiscard]] judge::Verdict verdict_of(std::span<const ReplayResult> results);

}  // namespace lockstep
