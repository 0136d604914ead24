#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/exit_code.h"
#include "base/status.h"

namespace lockstep {

/// What tells a command that it is one part of a batch, and which.
struct ScenarioPart {
  static constexpr char kOption[] = "--part-of-batch";
  static absl::StatusOr<ScenarioPart> parse(const std::string& text);
  [[nodiscard]] std::string text() const;

  std::string scenario;
  std::string stem;                   ///< For its outputs; empty if their names stay as they are.
  unsigned jobs = 1;                  ///< How many parts share the machine.
  std::chrono::milliseconds time{0};  ///< Its share of the time; 0 if there is no limit.
};

struct ScenarioResult {
  std::string scenario;
  ExitCode code = ExitCode::inconclusive;  ///< That of the part's own verdict.
  std::string output;                      ///< What it printed.
  std::string notes;                       ///< The end of its stderr.
  std::chrono::milliseconds time{0};
};

/// One command on many scenarios. Each has a process of its own, so that not even a compiled game's
/// crash ends another.
struct ScenarioBatch {
  /// The results in the order of the parts, whose `jobs` and `time` it sets.
  [[nodiscard]] std::vector<ScenarioResult> run(std::span<const ScenarioPart> parts) const;

  /// The subcommand and its arguments. Each process gets them, and its ScenarioPart.
  std::vector<std::string> words;
  std::string input;  ///< Each one's standard input.
  unsigned jobs = 1;
  /// For all together; 0 for no limit. Each starts with an equal share of what is left.
  std::chrono::milliseconds time{0};

  /// Both are called one at a time. A result comes as soon as those before it have.
  std::function<void(const ScenarioResult&)> on_result;
  std::function<void(std::size_t done, std::size_t not_passed)> on_progress;
};

/// A pass only if there are results, and each is one.
[[nodiscard]] ExitCode exit_code_of(std::span<const ScenarioResult> results);

}  // namespace lockstep
