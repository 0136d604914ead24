#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "sim/game.h"
#include "sim/toolkit/random.h"

// The rules. Lockstep's sim/game.h lists all that a game may have.
class Game {
 public:
  // Hashing, saving and diffing all follow from this declaration.
  struct State {
    static constexpr std::string_view kHidden[] = {"rng"};     // Decides play; never compared.
    static constexpr std::string_view kUnkeyed[] = {"steps"};  // Compared; never decides play.

    std::int8_t x = 1;
    std::int8_t y = 1;
    std::uint8_t health = 2;
    bool has_key = false;
    bool has_coin = false;
    std::uint32_t steps = 0;
    lockstep::MsvcRand rng;
  };

  // Each enum follows the order of its list in the description.
  enum class Command { move };
  enum class Direction { north, east, south, west };
  enum class Event { pickup, hurt };
  enum class Content { key, coin, exit };
  enum class Invariant { outside_walls };

  static constexpr std::string_view kDescription = R"({
    "game": "@NAME@",
    "build": "1",
    "scenarios": ["level1"],
    "commands": [{"name": "move", "args": [
      {"name": "direction", "type": "choice", "of": ["north", "east", "south", "west"]}]}],
    "events": [
      {"name": "pickup", "fields": [{"name": "item", "type": "choice", "of": ["key", "coin"]}]},
      {"name": "hurt", "fields": [{"name": "health"}]}],
    "content": ["key", "coin", "exit"],
    "invariants": ["outside_walls"]
  })";

  State reset(std::uint64_t seed) const { return {.rng = lockstep::MsvcRand(seed)}; }

  lockstep::GameStatus status(const State& state) const {
    if (state.health == 0) return lockstep::GameStatus::lost;
    return tile(state.x, state.y) == 'E' ? lockstep::GameStatus::won
                                         : lockstep::GameStatus::running;
  }

  void legal(const State& state, lockstep::ActionList& actions) const {
    for (int direction = 0; direction < 4; ++direction) {
      const char ahead = tile(state.x + kStepX[direction], state.y + kStepY[direction]);
      if (ahead != '#' && (ahead != 'D' || state.has_key)) actions.add(Command::move, direction);
    }
  }

  void apply_action(State& state, const lockstep::Action& action, lockstep::Events& events) const {
    state.x += kStepX[action.args[0]];
    state.y += kStepY[action.args[0]];
    ++state.steps;
    const char here = tile(state.x, state.y);
    if (here == 'k') pick_up(state.has_key, Content::key, events);
    if (here == '$') pick_up(state.has_coin, Content::coin, events);
  }

  void resolve_combat(State& state, lockstep::Events& events) const {
    if (tile(state.x, state.y) == '^' && state.rng.next() % 3 == 0) {
      --state.health;
      events.emit(Event::hurt, state.health);
    }
  }

  void reached(const State& state, lockstep::Marks& content) const {
    content.set(Content::key, state.has_key);
    content.set(Content::coin, state.has_coin);
    content.set(Content::exit, tile(state.x, state.y) == 'E');
  }

  void broken(const State& state, lockstep::Marks& invariants) const {
    invariants.set(Invariant::outside_walls, tile(state.x, state.y) == '#');
  }

 private:
  static constexpr std::array<std::int8_t, 4> kStepX = {0, 1, 0, -1};
  static constexpr std::array<std::int8_t, 4> kStepY = {-1, 0, 1, 0};
  static constexpr std::array<std::string_view, 5> kMap = {
      "#########",  // ^ spikes
      "#..^.k#$#",  // k key, $ coin
      "#.###.#.#",  //
      "#.....D.#",  // D door
      "#######E#",  // E exit
  };

  static char tile(unsigned x, unsigned y) {
    return y < kMap.size() && x < kMap[y].size() ? kMap[y][x] : '#';
  }

  static void pick_up(bool& held, Content item, lockstep::Events& events) {
    if (!held) events.emit(Event::pickup, item);
    held = true;
  }
};
