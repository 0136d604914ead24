// The game of stairs.c, against the first release's C++ headers.
#include "sim/export_game.h"

using namespace lockstep;

struct Stairs {
  struct State {
    std::int32_t height;
  };
  static constexpr std::string_view kDescription = R"({"game":"stairs",
    "content":["landing"],"events":[{"name":"creak"}],
    "commands":[{"name":"climb","args":[{"name":"by","min":1,"max":2}]}]})";

  State reset(std::uint64_t) const { return {}; }

  void legal(const State& state, ActionList& actions) const {
    for (int by = 1; by <= 2 && state.height + by <= 6; ++by) actions.add(0, by);
  }

  void apply_action(State& state, const Action& action, Events& events) const {
    state.height += action.args[0];
    if (state.height == 3) events.emit(0);
  }

  GameStatus status(const State& state) const {
    return state.height == 6 ? GameStatus::won : GameStatus::running;
  }

  void reached(const State& state, Marks& marks) const { marks.set(0, state.height == 3); }
};

LOCKSTEP_EXPORT_GAME(Stairs)
