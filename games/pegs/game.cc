#include "games/pegs/game.h"

#include "games/pegs/rules.h"
#include "sim/export_game.h"

namespace lockstep::pegs {
namespace {

constexpr Holes rectangle(int left, int top, int width, int height) {
  Holes holes;
  for (int y = top; y < top + height; ++y) {
    for (int x = left; x < left + width; ++x) holes.bits |= Holes::at(x, y);
  }
  return holes;
}

constexpr Holes hole(int x, int y) { return {Holes::at(x, y)}; }

}  // namespace

std::optional<Pegs> Pegs::load(const Scenario& scenario, std::string& error) {
  if (scenario.name == "english") {
    return Pegs({rectangle(2, 0, 3, 7).bits | rectangle(0, 2, 7, 3).bits}, hole(3, 3), hole(3, 3));
  }
  if (scenario.name == "4x4") return Pegs(rectangle(0, 0, 4, 4), hole(1, 0), hole(2, 3));

  if (scenario.name == "5x5") return Pegs(rectangle(0, 0, 5, 5), hole(2, 2), hole(2, 2));
  if (scenario.name == "4x6") return Pegs(rectangle(0, 0, 4, 6), hole(1, 1), hole(1, 1));
  error = "a scenario is english, 4x4, 4x6 or 5x5";
  return std::nullopt;
}

std::string Pegs::describe() const {
  JsonWriter tiles;
  tiles.begin_array();
  for (int y = 0; y < kSide; ++y) {
    std::string row;
    for (int x = 0; x < kSide; ++x) {
      const std::uint64_t here = Holes::at(x, y);
      row += (goal_.bits & here) != 0 ? 'g' : (board_.bits & here) != 0 ? '#' : ' ';
    }
    tiles.value(row);
  }
  return R"({"picture": {"width": 224, "height": 224, "background": "#20242b", "layers": [
    {"cell": 32, "x": 0, "y": 0, "colors": {"#": "#6b4f33", "g": "#3f7d4e"}, "tiles": )" +
         tiles.end_array().take() + R"(},
    {"shape": "circle", "each": "/pegs", "radius": 11, "color": "#f0e2c0",
     "x": {"path": "/x", "multiply": 32, "add": 16},
     "y": {"path": "/y", "multiply": 32, "add": 16}}]}})";
}

const lockstep_game* game() { return export_game<Pegs>(); }

}  // namespace lockstep::pegs
