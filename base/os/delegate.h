#pragma once

#include <string_view>

#include "base/os/process.h"

namespace lockstep {

/// Runs a program to its end, however long that takes. If this process is interrupted meanwhile,
/// the program gets one SIGTERM, so that it can keep what it has.
absl::StatusOr<ProcessResult> run_delegate(const ProcessOptions& options, std::string_view input);

}  // namespace lockstep
