#pragma once

#include <cstdint>

#include "sim/grid/tile_grid.h"

namespace lockstep::grid {

/// The tile `step` steps along Bresenham's line, which has chebyshev_distance(from, to) steps.
/// Where the true line runs midway between two tiles, it takes the one further from `from`, so the
/// line back may differ.
[[nodiscard]] constexpr Tile line_tile(Tile from, Tile to, int step) {
  const std::int64_t length = chebyshev_distance(from, to);
  if (length == 0) return from;
  const auto along = [&](int start, int end) {
    const std::int64_t span = detail::gap(start, end);
    const auto offset = static_cast<int>((2 * span * step + length) / (2 * length));
    return end < start ? start - offset : start + offset;
  };
  return tile_at(along(from.x, to.x), along(from.y, to.y));
}

/// Whether `blocks(tile)` is false for every tile of the line strictly between its ends. They are
/// asked in order from `from`, up to the first that blocks.
template <class Blocks>
[[nodiscard]] constexpr bool has_line_of_sight(Tile from, Tile to, Blocks&& blocks) {
  for (int step = 1, length = chebyshev_distance(from, to); step < length; ++step) {
    if (blocks(line_tile(from, to, step))) return false;
  }
  return true;
}

/// Whether `to` is at most 45 degrees off the direction faced at `from`. A tile is in its own cone.
[[nodiscard]] constexpr bool in_cone(Tile from, Direction facing, Tile to) {
  const Tile axis = neighbour({}, facing);
  const int east = to.x - from.x;
  const int south = to.y - from.y;
  return east * axis.x + south * axis.y >= detail::gap(east * axis.y, south * axis.x);
}

}  // namespace lockstep::grid
