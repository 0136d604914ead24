#include "games/tactics/level.h"

#include <memory>

#include "sim/grid/line_of_sight.h"
#include "sim/grid/path_finding.h"

namespace lockstep::tactics {
namespace {

bool soldier_passes(const Square& square, Direction way) {
  const int drop = static_cast<int>(square.ground) - static_cast<int>(Ground::drop_north);
  return square.soldiers_walk() && (!square.is_drop() || drop == static_cast<int>(way));
}

}  // namespace

void Level::build_tables() {
  std::vector<Tile> walkable;
  for (int y = 0; y < kMapSize; ++y) {
    for (int x = 0; x < kMapSize; ++x) {
      const Tile tile = grid::tile_at(x, y);
      if (!squares[tile].soldiers_walk()) continue;
      walkable.push_back(tile);
      squares[tile].cell = static_cast<std::uint16_t>(walkable.size());
    }
  }
  cells_ = walkable.size() + 1;
  links_.resize(cells_ * cells_);
  moves_.resize(cells_);
  link_routes(walkable);
  for (const Tile from : walkable) {
    for (const Tile to : walkable) {
      link_sight(from, to);
      if (from != to && square(from).is_post() && square(to).is_post()) add_move(from, to);
    }
  }
}

void Level::link_routes(std::span<const Tile> walkable) {
  const auto paths = std::make_unique<grid::PathField<kMapSize, kMapSize>>();
  for (const Tile to : walkable) {
    paths->search(to, grid::Neighbours::four, [&](Tile from, Direction way) {
      return soldier_passes(square(from), way) && soldier_passes(square(neighbour(from, way)), way);
    });
    for (const Tile from : walkable) {
      link_to_fill(from, to).soldier_step = paths->step(from).value_or(kNoStep);
    }
    paths->search(to, grid::Neighbours::four, [&](Tile from, Direction way) {
      return square(from).guards_walk() && square(neighbour(from, way)).guards_walk();
    });
    for (const Tile from : walkable) {
      link_to_fill(from, to).guard_step = paths->step(from).value_or(kNoStep);
    }
  }
}

void Level::link_sight(Tile from, Tile to) {
  const int distance = grid::chebyshev_distance(from, to);
  Link& link = link_to_fill(from, to);
  const auto is_wall = [&](Tile tile) {
    link.doors_in_sight |= square(tile).door;
    return square(tile).ground == Ground::wall;
  };
  if (distance > kMaxSight || !grid::has_line_of_sight(from, to, is_wall)) return;
  link.ahead = static_cast<std::uint8_t>(distance);
  for (unsigned way = 0; way < kFacings; ++way) {
    if (grid::in_cone(from, static_cast<Direction>(way), to)) link.cones |= 1U << way;
  }
}

void Level::add_move(Tile from, Tile to) {
  Move move{to, 0, 0};
  for (Tile at = from; at != to; ++move.steps) {
    const Direction way = link(at, to).soldier_step;
    if (way == kNoStep || move.steps == stride) return;
    at = neighbour(at, way);
    move.doors |= square(at).door;
  }
  moves_[square(from).cell].push_back(move);
}

}  // namespace lockstep::tactics
