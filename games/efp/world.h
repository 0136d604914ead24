#pragma once

#include <array>
#include <cstdint>

// The data of Escape from Pong that comes from the user's ROM.
namespace lockstep::efp {

inline constexpr int kLevels = 13;
inline constexpr int kGridSide = 16;    ///< In cells.
inline constexpr int kCellPixels = 16;  ///< The side of a cell.
inline constexpr int kUnitsPerPixel = 128;

enum class Wall : std::uint8_t { none = 0, white = 1, red = 3 };

/// Row by row.
using WallGrid = std::array<Wall, kGridSide * kGridSide>;

/// Its top left corner, and its velocity for each tick, in units.
struct Ball {
  std::int16_t x;
  std::int16_t y;
  std::int16_t vx;
  std::int16_t vy;
};

struct Level {
  Ball ball;
  std::int8_t gravity;
  std::uint8_t paddle_x;
  std::uint8_t paddle_y;
  WallGrid walls;
};

struct World {
  /// What a button adds to a velocity: up, left, A and Select; then down, right, B and Start.
  std::array<std::int16_t, 2> thrust;
  /// The ball has escaped once it is this far right or down, in units.
  std::uint16_t exit_x;
  std::uint16_t exit_y;
  /// The box in which the paddle touches the ball, in pixels.
  std::uint8_t paddle_width;
  std::uint8_t paddle_height;
  std::array<Level, kLevels> levels;
};

}  // namespace lockstep::efp
