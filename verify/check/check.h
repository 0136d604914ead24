#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/exit_code.h"
#include "base/status.h"
#include "oracle/runtime.h"
#include "replay/probes/reference_run.h"

namespace lockstep {

struct CheckOptions {
  Start start;
  std::uint64_t steps = 1000;     ///< Of the random play that every check builds on.
  std::vector<Command> alphabet;  ///< If empty, the runtime's legal commands are played.
};

/// What one check found.
struct CheckResult {
  enum class Outcome : std::uint8_t { passed, failed, skipped };

  /// `evidence` says what was tried; it counts only if nothing was found.
  [[nodiscard]] static CheckResult of(std::optional<Discrepancy> found, std::string evidence);
  [[nodiscard]] static CheckResult skip(std::string reason);

  std::string name;
  Outcome outcome = Outcome::skipped;
  std::string detail;                  ///< The evidence, the fault or the reason.
  std::optional<Discrepancy> finding;  ///< If it failed.
};

struct CheckReport {
  /// Inconclusive if no check could apply.
  [[nodiscard]] ExitCode exit_code() const;
  [[nodiscard]] std::size_t count(CheckResult::Outcome outcome) const;

  std::string runtime;
  Start start;
  std::uint64_t steps = 0;
  std::vector<CheckResult> results;  ///< Every check of docs/check.md, in a fixed order.
};

/// Looks for what would make a runtime's results worthless. At most one copy of it runs at a time.
/// For a compiled game, `runtime_options` say how `lockstep serve` starts it in a fresh process.
absl::StatusOr<CheckReport> check_runtime(const Runtime& runtime,
                                          const RuntimeOptions& runtime_options,
                                          const CheckOptions& options);

}  // namespace lockstep
