#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "traverse/search/state_graph.h"

namespace lockstep {

enum class Compression : std::uint8_t { never, where_it_pays, always };

/// Collective. Gives the empty graph a codec, fitted to a few random walks, unless its states are
/// small or change nearly all over. Returns how much of the plan's table_bytes that takes.
absl::StatusOr<std::size_t> choose_compression(StateGraph& graph, Compression wish,
                                               std::optional<std::uint64_t> max_depth);

}  // namespace lockstep
