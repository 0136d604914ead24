#include "sim/simulation.h"

#include <doctest/doctest.h>

#include <vector>

namespace lockstep {
namespace {

// Each phase appends its digit to `log`. `walk N` is busy for N ticks; 9 ticks win.
struct Phases {
  struct State {
    std::uint64_t log;
    std::uint8_t steps_left;
    std::uint8_t ticks;
  };
  State reset(std::uint64_t) const { return {}; }
  void legal(const State&, ActionList& actions) const {
    actions.add(0, 1);
    actions.add(0, 2);
  }
  void apply_action(State& state, const Action& action, Events& events) const {
    state.log = state.log * 10 + 1;
    state.steps_left = static_cast<std::uint8_t>(action.args[0]);
    events.emit(7, action.args[0]);
  }
  void advance_ai(State& state, Events&) const { state.log = state.log * 10 + 2; }
  void resolve_combat(State& state, Events&) const { state.log = state.log * 10 + 3; }
  void emit_events(State& state, Events& events) const {
    state.log = state.log * 10 + 4;
    if (state.steps_left > 0) --state.steps_left;
    events.emit(8, ++state.ticks);
  }
  bool busy(const State& state) const { return state.steps_left > 0; }
  GameStatus status(const State& state) const {
    return state.ticks >= 9 ? GameStatus::won : GameStatus::running;
  }
};

const Simulation<Phases> kPhases;

TEST_CASE("a step runs the phases in order and advances the tick") {
  const Action action = make_action(0, 2);
  const auto result = kPhases.step(kPhases.reset(), {41, {&action, 1}});
  CHECK(result.accepted);
  CHECK(result.tick == 42);
  CHECK(result.state.log == 1234);
  REQUIRE(result.events.size() == 2);
  CHECK(result.events[0].type == 7);
  CHECK(result.events[0].fields[0] == 2);
  CHECK(result.events[1].type == 8);
  CHECK(kPhases.step(result.state, {42, {}}).state.log == 1234234);
}

TEST_CASE("a frame with one illegal action changes nothing") {
  const std::vector<Action> actions = {make_action(0, 1), make_action(0, 3)};
  const auto result = kPhases.step(kPhases.reset(), {5, actions});
  CHECK_FALSE(result.accepted);
  CHECK(result.tick == 5);
  CHECK(result.state.log == 0);
  CHECK(result.events.empty());
}

TEST_CASE("a command lasts while the game is busy, and a hold repeats it until the game ends") {
  Phases::State state = kPhases.reset();
  Action action = make_action(0, 2);
  CHECK(kPhases.execute(state, action) == 2);
  CHECK(state.log == 1234234);
  action.hold = 100;
  CHECK(kPhases.execute(state, action) == 7);
  CHECK(kPhases.execute(state, action) == 0);
  CHECK_FALSE(kPhases.step(state, {9, {}}).accepted);
}

}  // namespace
}  // namespace lockstep
