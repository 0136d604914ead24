#pragma once

#include <string>
#include <vector>

#include "verify/certify/gate.h"

namespace lockstep {

/// The words that come before a gate's line. This shell stops at the first command that fails, even
/// within a pipe.
[[nodiscard]] std::vector<std::string> strict_shell();

/// What in the command lets a program fail unnoticed in spite of that; empty if nothing does.
[[nodiscard]] std::string hider_of_failure(const GateCommand& command);

}  // namespace lockstep
