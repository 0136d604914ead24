#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "verify/scenarios/scenario_batch.h"

namespace lockstep {

/// "passed", "finding", "bad_input", "runtime_failed" or "unverified".
[[nodiscard]] std::string outcome_name(ExitCode code);

/// The counts, and the names of the scenarios that did not pass. It ends in a line break.
[[nodiscard]] std::string scenarios_summary(std::span<const ScenarioResult> results);

[[nodiscard]] std::string scenarios_progress(std::size_t done, std::size_t not_passed,
                                             std::size_t all);

/// The --json object for a scenario that ended without a verdict of its own.
[[nodiscard]] std::string scenario_error_json(const ScenarioResult& result);

/// One test case a scenario.
[[nodiscard]] std::string scenarios_junit(const std::string& command,
                                          std::span<const ScenarioResult> results);

/// The line that says most about why a scenario did not pass.
[[nodiscard]] std::string reason_of(const ScenarioResult& result);

}  // namespace lockstep
