#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/exit_code.h"
#include "base/status.h"
#include "oracle/runtime.h"
#include "replay/judge/verdict.h"
#include "replay/probes/reference_run.h"

namespace lockstep {

struct CheckOptions {
  Start start;
  std::uint64_t steps = 1000;     ///< Of the random play that every check builds on.
  std::vector<Command> alphabet;  ///< If empty, the runtime's legal commands are played.
  bool thorough = false;          ///< Try the save of every step in a fresh process.
  /// Told what is going on, as a line of text.
  std::function<void(const std::string&)> progress;
};

/// What one check found.
struct CheckResult {
  enum class Outcome : std::uint8_t { passed, failed, skipped };

  /// `evidence` says what was tried; it counts only if nothing was found.
  [[nodiscard]] static CheckResult of(std::optional<Finding> found, std::string evidence);
  [[nodiscard]] static CheckResult skip(std::string reason);

  std::string name;
  Outcome outcome = Outcome::skipped;
  std::string detail;              ///< The evidence, the fault or the reason.
  std::optional<Finding> finding;  ///< If it failed.
};

struct CheckReport {
  /// Unverified if no check could apply. Each skipped check is a caveat.
  [[nodiscard]] judge::Verdict verdict() const;
  [[nodiscard]] ExitCode exit_code() const { return verdict().exit_code(); }
  [[nodiscard]] std::size_t count(CheckResult::Outcome outcome) const;

  std::string runtime;
  Start start;
  std::uint64_t steps = 0;
  std::vector<CheckResult> results;  ///< Every check of docs/check.md, in a fixed order.
  std::vector<Caveat> caveats;       ///< Those that are not a skipped check.
};

/// Looks for what would make a runtime's results worthless. At most one copy of it runs at a time.
/// For a compiled game, `runtime_options` say how `lockstep serve` starts it in a fresh process.
absl::StatusOr<CheckReport> check_runtime(const Runtime& runtime,
                                          const RuntimeOptions& runtime_options,
                                          const CheckOptions& options);

}  // namespace lockstep
