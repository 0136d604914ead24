#pragma once

#include <array>
#include <cstdint>

#include "games/efp/state.h"
#include "sim/frame.h"

// How a coarse search sees the game.
namespace lockstep::efp {

struct Refinement {
  std::uint32_t hold_ticks;
  /// How many low bits of each value are dropped from the key.
  int position_bits;
  int velocity_bits;
  int paddle_bits;
};

/// Coarsest first.
inline constexpr std::array<Refinement, 5> kRefinements = {{
    {12, 11, 8, 8},
    {8, 10, 7, 4},
    {4, 9, 6, 3},
    {4, 8, 5, 2},
    {2, 7, 4, 1},
}};

[[nodiscard]] inline std::uint64_t coarse_key_of(const State& state, const Refinement& refinement) {
  std::uint64_t key = state.lap * kLevels + state.level;
  const auto append = [&key](int value, int dropped_bits, int width) {
    key = key << width | (static_cast<std::uint64_t>(value >> dropped_bits) & ((1U << width) - 1));
  };
  append(state.ball.x, refinement.position_bits, 10);
  append(state.ball.y, refinement.position_bits, 10);
  append(state.ball.vx, refinement.velocity_bits, 10);
  append(state.ball.vy, refinement.velocity_bits, 10);
  append(state.paddle.y, refinement.paddle_bits, 8);
  append(state.paddle.touching, 0, 1);
  return key;
}

/// Coasting, or the full thrust of two buttons, on each axis.
inline void add_coarse_actions(const Refinement& refinement, ActionList& actions) {
  for (const int vertical : {0, kUp | kA, kDown | kB}) {
    for (const int horizontal : {0, kLeft | kSelect, kRight | kStart}) {
      actions.add(Command::press, vertical | horizontal).hold = refinement.hold_ticks;
    }
  }
}

}  // namespace lockstep::efp
