#pragma once

#include <cstdint>
#include <span>

#include "games/tactics/level.h"
#include "games/tactics/state.h"
#include "sim/frame.h"

// What a search asks about a state. None of it affects play.
namespace lockstep::tactics {

/// In the order of describe_levels: each map's things, then its exit.
void mark_content(std::span<const Level> levels, const State& state, Marks& content);

void mark_broken(const Level& level, const State& state, Marks& invariants);

[[nodiscard]] std::uint64_t coarse_key_of(const State& state, int refinement);

}  // namespace lockstep::tactics
