// Answers questions about sim/grid/ on stdin, so that test_grid.py can ask other libraries too.

#include <cstdio>

#include "canonical/state.h"
#include "sim/grid/line_of_sight.h"
#include "sim/grid/path_finding.h"

namespace {

using namespace lockstep::grid;

constexpr int kWidth = 9;
constexpr int kHeight = 7;

static_assert(lockstep::kPackedSize<TileGrid<Tile, 3, 2>> == 24, "a grid can be part of a state");

int read_number() {
  int number = 0;
  LOCKSTEP_CHECK(std::scanf("%d", &number) == 1);
  return number;
}

Tile read_tile() {
  const int x = read_number();
  return tile_at(x, read_number());
}

void print_line(Tile from, Tile to) {
  for (int step = 0; step <= chebyshev_distance(from, to); ++step) {
    const Tile tile = line_tile(from, to, step);
    std::printf("%d %d ", tile.x, tile.y);
  }
}

void print_visible(Tile from) {
  TileGrid<bool, kWidth, kHeight> walls;
  for (bool& wall : walls.tiles) wall = read_number() != 0;
  for (int at = 0; at < kWidth * kHeight; ++at) {
    const Tile to = tile_at(at % kWidth, at / kWidth);
    std::printf("%d ", has_line_of_sight(from, to, [&](Tile tile) { return walls[tile]; }));
  }
}

void print_cones(Tile from, Tile to) {
  for (int facing = 0; facing < 8; ++facing) {
    std::printf("%d ", in_cone(from, static_cast<Direction>(facing), to));
  }
}

void print_paths(Tile goal) {
  static PathField<kWidth, kHeight> field;  // Reused, as a game would.
  const auto neighbours = static_cast<Neighbours>(read_number());
  TileGrid<std::array<int, 8>, kWidth, kHeight> costs;
  for (auto& exits : costs.tiles) {
    for (int& cost : exits) cost = read_number();
  }
  field.search(goal, neighbours,
               [&](Tile from, Direction way) { return costs[from][static_cast<unsigned>(way)]; });
  for (int at = 0; at < kWidth * kHeight; ++at) {
    const Tile from = tile_at(at % kWidth, at / kWidth);
    std::printf("%d %d ", field.distance(from) ? static_cast<int>(*field.distance(from)) : -1,
                field.step(from) ? static_cast<int>(*field.step(from)) : -1);
  }
}

}  // namespace

int main() {
  for (char question = 0; std::scanf(" %c", &question) == 1; std::putchar('\n')) {
    const Tile tile = read_tile();
    if (question == 'l') print_line(tile, read_tile());
    if (question == 'v') print_visible(tile);
    if (question == 'c') print_cones(tile, read_tile());
    if (question == 'p') print_paths(tile);
  }
}
