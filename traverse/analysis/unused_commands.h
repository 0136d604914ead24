#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/caveat.h"
#include "traverse/search/state_graph.h"

namespace lockstep {

/// Collective. The space's expected commands that no state of an exhausted graph accepts, sorted.
/// It stops at the level by which all have been accepted.
absl::StatusOr<std::vector<std::string>> find_unused_commands(StateGraph& graph);

/// Names them. A caveat prevents a pass if the alphabet looks mistaken: it lacks a declared
/// command, or has one with a name, a number of arguments or a value that was never accepted.
[[nodiscard]] std::vector<Caveat> unused_command_caveats(std::span<const std::string> unused,
                                                         std::span<const Command> alphabet);

}  // namespace lockstep
