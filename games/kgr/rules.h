#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "games/kgr/playback.h"
#include "sim/game.h"

namespace lockstep::kgr {

/// The values of `play`'s argument `dig`.
enum class Dig { none, right, left };

/// One level of KGoldrunner. Its only command is `play`, or `wait` if a recording plays it.
class KGoldrunner {
 public:
  using State = kgr::State;

  static const std::string kDescription;
  static constexpr std::size_t kMaxActions = 15;
  /// Each enemy may draw for gold, or use up three columns of a shuffle.
  static constexpr std::size_t kMaxEvents = kMaxEnemies * kRebirthTries + kColumns;
  static constexpr bool kListsOnlyAccepted = true;

  explicit KGoldrunner(Level level) : level_(std::move(level)) {}
  static std::vector<std::string> list_scenarios(const Scenario& media, std::string& error);
  static std::optional<KGoldrunner> load(const Scenario& scenario, std::string& error);
  [[nodiscard]] std::string describe() const;

  [[nodiscard]] State reset(std::uint64_t seed) const {
    State state{};
    state.tick_time = 2 * kNormalSpeed;
    state.gold = static_cast<std::int16_t>(level_.gold);
    state.cells = level_.cells;
    state.rebirth.columns.fill(1);
    state.rebirth.next = kColumns;
    place(state.hero, level_.hero, level_.times().hero_run, kHeroStartTimer);
    for (const Place& start : level_.enemies) {
      Enemy& enemy = state.enemies.push_back({});
      place(enemy, start, level_.times().enemy_run, kEnemyStartTimer);
      enemy.sideways = true;
      enemy.behind = kNobody;
    }
    if (const std::optional<Recording>& recording = level_.recording) {
      state.tick_time = static_cast<std::uint8_t>(2 * recording->speed);
      state.score = recording->score;
      state.playback.control = {recording->keyboard, recording->hold_keys, code::kNoKey,
                                code::kNoKey,        state.hero.i,         state.hero.j};
    } else {
      state.random = MsvcRand(seed);
    }
    return state;
  }

  [[nodiscard]] static GameStatus status(const State& state) { return state.outcome; }

  void legal(const State& /*state*/, ActionList& actions) const {
    if (level_.recording) {
      actions.add(0);
      return;
    }
    using enum Direction;
    for (const Direction way : {stand, right, left, up, down}) {
      for (const Dig dig : {Dig::none, Dig::right, Dig::left}) actions.add(0, way, dig);
    }
  }

  [[nodiscard]] static bool accepts(const State& /*state*/, const Action& /*action*/) {
    return true;
  }

  void apply_action(State& state, const Action& action, Events& events) const {
    LevelTick tick(level_, state, events);
    if (!level_.recording) {
      const auto key = static_cast<std::uint8_t>(action.args[0]);
      const auto dig = static_cast<Dig>(action.args[1]);
      if (dig != Dig::none) tick.dig(dig == Dig::right ? Direction::right : Direction::left);
      state.started = true;
      Control control{true, false, key, key, 0, 0};
      tick.run(control);
    } else if (!InputReader(*level_.recording, state, tick).read_tick()) {
      state.outcome = GameStatus::lost;
    } else if (state.started) {
      tick.run(state.playback.control);
    }
  }

 private:
  Level level_;
};

}  // namespace lockstep::kgr
