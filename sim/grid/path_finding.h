#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "sim/grid/tile_grid.h"

namespace lockstep::grid {

enum class Neighbours : std::uint8_t { four = 4, eight = 8 };

/// The cheapest path from every tile to one goal. Where several cost the same, each step takes the
/// first Direction that lies on one of them, so the rest of a path is always a path too.
///
/// It never allocates, and holds 14 bytes a tile. It is scratch or level data, not part of a state.
template <std::size_t Width, std::size_t Height>
class PathField {
 public:
  /// `cost(from, direction)` is the price of one step, from 1 to 65535, or 0 if it cannot be taken.
  /// It need not be the same both ways, and is asked only about steps inside the grid.
  /// A goal outside the grid cannot be reached.
  template <class Cost>
  constexpr void search(Tile goal, Neighbours neighbours, Cost&& cost) {
    distance_.tiles.fill(kUnreachable);
    if (!distance_.contains(goal)) return;
    distance_[goal] = 0;
    push(goal);
    // Breadth first, revisiting a tile when it gets cheaper. With equal costs none ever does.
    while (waiting_ > 0) {
      const Tile tile = pop();
      for (unsigned index = 0; index < static_cast<unsigned>(neighbours); ++index) {
        const auto direction = static_cast<Direction>(index);
        const Tile from = neighbour(tile, opposite(direction));
        if (!distance_.contains(from)) continue;
        const std::int64_t price = cost(from, direction);
        LOCKSTEP_CHECK(price >= 0 && price <= UINT16_MAX);
        if (price != 0) offer(from, direction, distance_[tile] + static_cast<std::uint64_t>(price));
      }
    }
  }

  /// The cost of the path; nothing if there is none.
  [[nodiscard]] constexpr std::optional<std::uint64_t> distance(Tile from) const {
    const std::uint64_t total = distance_.value_or(from, kUnreachable);
    return total == kUnreachable ? std::nullopt : std::optional(total);
  }

  /// The path's first step; nothing at the goal or if there is no path.
  [[nodiscard]] constexpr std::optional<Direction> step(Tile from) const {
    return distance(from).value_or(0) == 0 ? std::nullopt : std::optional(step_[from]);
  }

  constexpr PathField() { distance_.tiles.fill(kUnreachable); }

 private:
  static constexpr std::uint64_t kUnreachable = UINT64_MAX;

  constexpr void offer(Tile from, Direction direction, std::uint64_t total) {
    if (total < distance_[from]) {
      distance_[from] = total;
      step_[from] = direction;
      if (!queued_[from]) push(from);
    } else if (total == distance_[from] && direction < step_[from]) {
      step_[from] = direction;
    }
  }

  constexpr void push(Tile tile) {
    queued_[tile] = true;
    queue_[(front_ + waiting_++) % queue_.size()] = tile;
  }

  constexpr Tile pop() {
    const Tile tile = queue_[front_];
    front_ = (front_ + 1) % queue_.size();
    --waiting_;
    queued_[tile] = false;
    return tile;
  }

  TileGrid<std::uint64_t, Width, Height> distance_;
  TileGrid<Direction, Width, Height> step_;
  TileGrid<bool, Width, Height> queued_;
  std::array<Tile, Width * Height> queue_{};
  std::size_t front_ = 0;
  std::size_t waiting_ = 0;
};

}  // namespace lockstep::grid
