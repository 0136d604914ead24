#pragma once

#include <string_view>

#include "base/os/ipc/process.h"

namespace lockstep {

/// Runs a program to its end, however long that takes. If this process is interrupted meanwhile,
/// the program gets one SIGTERM, so that it can keep what it has.
absl::StatusOr<ProcessResult> run_delegate(const ProcessOptions& options, std::string_view input);

/// Runs a program that may talk to the user, which a Process in its own group cannot. Returns 0 if
/// it succeeded.
absl::StatusOr<int> run_on_terminal(std::vector<std::string> command);

}  // namespace lockstep
