#pragma once

#include <vector>

#include "oracle/protocol.h"

namespace lockstep::compare {

/// The command with one argument made simpler, in each way: a list emptied or less one element, a
/// number zero or halved, a flag cleared. No chain of these is endless.
[[nodiscard]] std::vector<Command> simpler_commands(const Command& command);

}  // namespace lockstep::compare
