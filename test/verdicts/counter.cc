// A counter that is won at 3. The scenario names its fault. EDITION 2 is a later build of the same
// game, which differs in the scenarios "table", "leak" and "race".
#include "sim/export_game.h"

#ifndef EDITION
#define EDITION 1
#endif
#ifndef FIRST
#define FIRST x
#endif
#ifndef STATUS_QUALIFIER
#define STATUS_QUALIFIER const
#endif
#ifndef BROKEN_QUALIFIER
#define BROKEN_QUALIFIER const
#endif

using namespace lockstep;

struct Counter {
  struct State {
    std::int32_t n, left, fuel, score, FIRST, y;
    static constexpr std::string_view kHidden[] = {"fuel"};
    static constexpr std::string_view kUnkeyed[] = {"score"};
  };
  enum Command { go, jump };

  static constexpr std::string_view kDescription = R"({"game":"counter",
    "scenarios":["default","unlisted","locked","dash","unkeyed","table","leak","race","race~won"],
    "commands":[{"name":"go"},{"name":"jump"}],"events":[{"name":"went"}],
    "content":["room"],"invariants":["sound"]})";
  // With GCC's default flags, such a table is one symbol for the whole process.
  static constexpr int kStrides[] = {EDITION, 1, 1};

  std::string scenario;

  static std::optional<Counter> load(const Scenario& source, std::string&) {
    return Counter{std::string(source.name)};
  }

  State reset(std::uint64_t) const { return {.FIRST = 1, .y = 2}; }

  void legal(const State& state, ActionList& actions) const {
    if (state.n >= 0) actions.add(go);
    if (scenario == "unkeyed") actions.add(jump);
  }

  bool accepts(const State& state, const Action& action) const {
    if (state.n < 0 || scenario == "locked") return false;
    return action.command == go || scenario == "unlisted" || scenario == "unkeyed";
  }

  void apply_action(State& state, const Action& action, Events& events) const {
    events.emit(0);
    if (action.command == jump && scenario == "unkeyed") {
      ++state.score;
    } else if (action.command == jump) {
      state.n = -1;
    } else if (scenario == "dash") {
      state.left = 3;
    } else if (scenario == "table" || scenario == "race") {
      state.n += kStrides[state.n % 3];
    } else {
      ++state.n;
    }
    if (scenario == "leak") state.fuel -= EDITION - 1;
  }

  void advance_ai(State& state, Events&) const {
    if (state.left > 0) --state.left, ++state.n;
  }

  bool busy(const State& state) const { return state.left > 0; }

  GameStatus status(const State& state) STATUS_QUALIFIER {
    return state.n == 3 ? GameStatus::won : GameStatus::running;
  }

  void reached(const State& state, Marks& marks) const { marks.set(0, state.n > 1); }

  void broken(const State& state, Marks& marks) BROKEN_QUALIFIER {
    marks.set(0, state.fuel < 0 || state.score > 3 || (scenario == "dash" && state.n == 2));
  }
};

LOCKSTEP_EXPORT_GAME(Counter)
