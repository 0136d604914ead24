#pragma once

#include <initializer_list>

#include "base/status.h"

namespace lockstep {

enum class ExitCode : int {
  passed = 0,
  finding = 1,
  bad_input = 2,
  runtime_failed = 3,
  inconclusive = 4,
};

/// The code to give when both apply.
[[nodiscard]] constexpr ExitCode worse(ExitCode a, ExitCode b) {
  using enum ExitCode;
  for (const ExitCode code : {bad_input, runtime_failed, finding, inconclusive}) {
    if (a == code || b == code) return code;
  }
  return passed;
}

[[nodiscard]] inline ExitCode exit_code_of(const absl::Status& status) {
  if (status.ok()) return ExitCode::passed;
  if (absl::IsCancelled(status)) return ExitCode::inconclusive;
  return is_runtime_failure(status) ? ExitCode::runtime_failed : ExitCode::bad_input;
}

}  // namespace lockstep
