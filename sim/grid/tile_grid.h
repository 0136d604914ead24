#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/check.h"

// Tiles, directions and grids. Each can be a field of a state.
namespace lockstep::grid {

/// x grows to the east and y to the south.
struct Tile {
  std::int16_t x = 0;
  std::int16_t y = 0;
  bool operator==(const Tile&) const = default;
};

/// Coordinates wrap to 16 bits.
[[nodiscard]] constexpr Tile tile_at(int x, int y) {
  return {static_cast<std::int16_t>(x), static_cast<std::int16_t>(y)};
}

/// In the order that breaks ties between paths: straight before diagonal, each clockwise.
enum class Direction : std::uint8_t {
  north,
  east,
  south,
  west,
  north_east,
  south_east,
  south_west,
  north_west,
};

constexpr std::array<std::string_view, 8> enum_names(Direction) {
  return {"north", "east", "south", "west", "north_east", "south_east", "south_west", "north_west"};
}

[[nodiscard]] constexpr Direction opposite(Direction direction) {
  return static_cast<Direction>(static_cast<unsigned>(direction) ^ 2U);
}

namespace detail {
inline constexpr std::array<Tile, 8> kOffsets = {
    {{0, -1}, {1, 0}, {0, 1}, {-1, 0}, {1, -1}, {1, 1}, {-1, 1}, {-1, -1}}};

constexpr int gap(int a, int b) { return a < b ? b - a : a - b; }
}  // namespace detail

[[nodiscard]] constexpr Tile neighbour(Tile tile, Direction direction) {
  const Tile offset = detail::kOffsets[static_cast<std::size_t>(direction)];
  return tile_at(tile.x + offset.x, tile.y + offset.y);
}

/// Steps between two tiles on open ground, without diagonals.
[[nodiscard]] constexpr int manhattan_distance(Tile a, Tile b) {
  return detail::gap(a.x, b.x) + detail::gap(a.y, b.y);
}

/// Steps between two tiles on open ground, with diagonals.
[[nodiscard]] constexpr int chebyshev_distance(Tile a, Tile b) {
  const int across = detail::gap(a.x, b.x);
  const int down = detail::gap(a.y, b.y);
  return across > down ? across : down;
}

/// A value for each tile from (0, 0) to (Width - 1, Height - 1), row by row.
template <class T, std::size_t Width, std::size_t Height>
struct TileGrid {
  static_assert(Width <= INT16_MAX && Height <= INT16_MAX, "a coordinate has 16 bits");

  std::array<T, Width * Height> tiles{};

  [[nodiscard]] static constexpr bool contains(Tile tile) {
    return static_cast<std::size_t>(tile.x) < Width && static_cast<std::size_t>(tile.y) < Height;
  }

  /// Aborts outside the grid.
  [[nodiscard]] constexpr T& operator[](Tile tile) { return tiles[index_of(tile)]; }
  [[nodiscard]] constexpr const T& operator[](Tile tile) const { return tiles[index_of(tile)]; }

  [[nodiscard]] constexpr T value_or(Tile tile, T outside) const {
    return contains(tile) ? (*this)[tile] : outside;
  }

  bool operator==(const TileGrid&) const = default;

 private:
  static constexpr std::size_t index_of(Tile tile) {
    LOCKSTEP_CHECK(contains(tile));
    return static_cast<std::size_t>(tile.y) * Width + static_cast<std::size_t>(tile.x);
  }
};

}  // namespace lockstep::grid
