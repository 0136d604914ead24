// A game of SIZE bytes, in which a click anywhere paints one of them.
#include "sim/export_game.h"

#ifndef SIZE
#define SIZE 5000
#define CLICKS 1
#endif

using namespace lockstep;

struct Canvas {
  struct State {
    std::int32_t clicks;
    std::array<std::uint8_t, SIZE - 4> pixels;
  };
  static constexpr std::string_view kDescription = R"({"game": "canvas",
    "commands": [{"name": "click", "args": [{"name": "at", "min": 0}]}]})";
  static constexpr std::size_t kMaxActions = 2;

  State reset(std::uint64_t) const {
    State state{};
    state.pixels.fill(200);
    return state;
  }
  GameStatus status(const State& state) const {
    return state.clicks == CLICKS ? GameStatus::won : GameStatus::running;
  }
  bool accepts(const State&, const Action& action) const { return action.args[0] < SIZE - 4; }
  void sample_actions(const State&, std::uint64_t seed, ActionList& actions) const {
    actions.add(0, seed % (SIZE - 4));
  }
  void apply_action(State& state, const Action& action, Events&) const {
    state.pixels[action.args[0]] = 1;
    ++state.clicks;
  }
};

LOCKSTEP_EXPORT_GAME(Canvas)
