#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "oracle/runtime.h"
#include "replay/replayer.h"
#include "verify/compare/coverage.h"

namespace lockstep {

struct CompareOptions {
  static constexpr std::uint64_t kDefaultSteps = 10'000;

  Start start;
  /// Decides every choice of the search.
  std::uint64_t search_seed = 0;
  /// Played first and not counted; the search goes on from their end.
  std::vector<Command> opening;
  /// Candidate commands, in place of the `legal` request.
  std::vector<Command> alphabet;
  FieldMask mask;

  /// The search ends at whichever comes first. With neither, it takes kDefaultSteps.
  std::optional<std::uint64_t> steps;
  std::optional<std::chrono::milliseconds> max_time;
  /// Steps explored on the model for each one compared. The default depends on the model's kind.
  std::optional<std::uint64_t> explore;
  std::chrono::milliseconds shrink_time = std::chrono::minutes(5);
  /// Pairs of runtimes; 0 for as many as suit the machine and the runtimes. Unless a time limit
  /// cuts in, the result is the same for any number.
  unsigned workers = 1;
  bool unguided = false;
  /// If false, states are reached by reset and replay alone.
  bool restore = true;
  /// Whether a step that goes as one of the model's "SCENARIO~NAME" scenarios is let pass.
  bool alternatives = true;

  /// Told what is going on, as a line of text.
  std::function<void(const std::string&)> progress;
  /// If false, `max_time` ends the shrinking too.
  bool shrinks_past_max_time = false;
};

struct ShrinkSummary {
  std::uint64_t steps_before = 0;
  std::uint64_t steps = 0;
  std::uint64_t tests = 0;  ///< Candidates that were played on the oracle.
  /// Whether the oracle has shown that no single command can be removed.
  bool minimal = false;
  std::vector<Command> commands;
  /// False if the run had to stop before the divergence was confirmed and its trace written.
  bool confirmed = true;
};

struct CompareResult {
  /// Its frames are the steps that the search compared; its divergence is the shrunk trace's.
  ReplayResult replay;
  std::string oracle;
  Start start;
  std::uint64_t explored_steps = 0;  ///< On the model alone.
  CoverageReport coverage;
  /// How many steps went as each alternative scenario has it. Play went no further along them.
  std::map<std::string, std::uint64_t> alternative_steps;
  std::optional<ShrinkSummary> shrunk;
};

/// Searches for a divergence. One that is found is shrunk, confirmed on fresh copies of both
/// runtimes, and recorded from the oracle as `trace`, which is otherwise left as it was.
/// A runtime that does not repeat itself is a runtime failure.
[[nodiscard]] CompareResult compare_runtimes(const Runtime& model, const Runtime& oracle,
                                             const CompareOptions& options,
                                             const std::string& trace);

}  // namespace lockstep
