#pragma once

#include <cstdint>

#include "games/efp/world.h"

namespace lockstep::efp {

/// In pixels.
struct Paddle {
  std::uint8_t x;
  std::uint8_t y;
  bool touching;  ///< Whether it touched the ball on the last tick.
};

struct Cell {
  std::uint8_t column;
  std::uint8_t row;
};

/// The same values as nestopia.json maps. The walls follow from the level.
struct State {
  Ball ball;
  Paddle paddle;
  Cell last_cell;  ///< Where the ball was on the last tick, before any bounce.
  std::int8_t gravity;
  std::uint8_t lap;    ///< From 1.
  std::uint8_t level;  ///< From 1.
};

enum class Command { press };

/// The bits of `press`'s buttons, in the order in which the game reads the pad.
inline constexpr int kA = 1;
inline constexpr int kB = 2;
inline constexpr int kSelect = 4;
inline constexpr int kStart = 8;
inline constexpr int kUp = 16;
inline constexpr int kDown = 32;
inline constexpr int kLeft = 64;
inline constexpr int kRight = 128;
inline constexpr int kAllButtons = 255;

}  // namespace lockstep::efp
