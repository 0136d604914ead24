// The game of table.h as a C++ plug-in.
#include "test/verdicts/table.h"

#include <memory>

#include "sim/export_game.h"

using namespace lockstep;

struct TableGame {
  struct State {
    std::int32_t at, score;
    std::uint8_t wait;
    static constexpr std::string_view kUnkeyed[] = {"score"};
  };
  static constexpr std::string_view kDescription = "{" TABLE_DESCRIPTION "}";

  std::shared_ptr<Table> table;

  static std::optional<TableGame> load(const Scenario&, std::string&) {
    TableGame game{{static_cast<Table*>(malloc(sizeof(Table))), free_table}};
    read_table(game.table.get());
    return game;
  }

  const Room& room(const State& state) const { return *room_at(table.get(), state.at); }

  State reset(std::uint64_t) const { return {.score = first_score(table.get())}; }

  GameStatus status(const State& state) const {
    return state.wait > 0 ? GameStatus::running : static_cast<GameStatus>(room(state).status);
  }

  void legal(const State& state, ActionList& actions) const {
    for (int command = 0; command < kCommands; ++command) {
      if (room(state).moves[command].listed) actions.add(command);
    }
  }

  bool accepts(const State& state, const Action& action) const {
    return room(state).moves[action.command].to >= 0;
  }

  void apply_action(State& state, const Action& action, Events& events) const {
    const Move& move = room(state).moves[action.command];
    for (int rung = 0; rung < move.bells; ++rung) events.emit(0, move.pitch);
    play(table.get(), action.command, &state.at, &state.score);
    state.wait = move.ticks;
  }

  void advance_ai(State& state, Events&) const { --state.wait; }
  bool busy(const State& state) const { return state.wait > 0; }

  void reached(const State& state, Marks& marks) const { mark(room(state).reached, marks); }
  void broken(const State& state, Marks& marks) const { mark(room(state).broken, marks); }

  static void mark(std::int32_t bits, Marks& marks) {
    for (int bit = 0; bit < 8; ++bit) marks.set(bit, (bits >> bit) & 1);
  }
};

LOCKSTEP_EXPORT_GAME(TableGame)
