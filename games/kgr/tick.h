#pragma once

#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "games/kgr/chase.h"
#include "games/kgr/control.h"
#include "games/kgr/state.h"

namespace lockstep::kgr {

inline constexpr int kHoleCycleTime = 200;
inline constexpr int kExtraHoleCycles = 8;
inline constexpr int kClosedCycles = 2;
inline constexpr int kGoldScore = 250;
inline constexpr int kEnemyScore = 75;
inline constexpr int kHeroStartTimer = 20;
inline constexpr int kEnemyStartTimer = 70;
inline constexpr int kRebirthTimer = 20;
inline constexpr int kRebirthRow = 2;
inline constexpr int kRebirthTries = 3;
inline constexpr int kGoldDrawRange = 100;
inline constexpr int kTakeGoldFrom = 80;
inline constexpr int kDropGoldFrom = 93;

enum class EventType { draw };

/// Puts a runner on a cell, standing, so that it arrives when it is next due.
template <class Runner>
constexpr void place(Runner& runner, Place cell, std::int16_t interval, int timer) {
  runner.i = static_cast<std::uint8_t>(cell.i);
  runner.j = static_cast<std::uint8_t>(cell.j);
  runner.x = static_cast<std::uint8_t>(cell.i * kPointsPerCell);
  runner.y = static_cast<std::uint8_t>(cell.j * kPointsPerCell);
  runner.point = kPointsPerCell - 1;
  runner.dir = Direction::stand;
  runner.pose = Pose::fall_left;
  runner.falling = false;
  runner.interval = interval;
  runner.timer = static_cast<std::int16_t>(timer);
}

/// One tick of a level, after docs/kgr-rules.md.
class LevelTick {
 public:
  LevelTick(const Level& level, State& state, Events& events)
      : level_(level),
        times_(level.times()),
        state_(state),
        cells_(state.cells),
        events_(events),
        tick_time_(state.tick_time) {}

  /// `side` is left or right.
  void dig(Direction side) {
    const Hero& hero = state_.hero;
    const int from = hero.i + (cells_.moves(hero.i, hero.j).has(hero.dir) ? step_i(hero.dir) : 0);
    const int i = from + step_i(side);
    const Cell above = cells_.at(i, hero.j);
    if (above != Cell::free && above != Cell::hole) return;
    if (cells_.at(i, hero.j + 1) != Cell::brick) return;
    if (!level_.dig_while_falling && cells_.moves(from, hero.j).in_the_air()) {
      const bool carried =
          from == hero.i ? hero.carried : carrier(state_, from * kPointsPerCell, hero.y) != nullptr;
      if (!carried) return;
    }
    cells_.set(i, hero.j + 1, Cell::hole);
    state_.holes.push_back({static_cast<std::uint8_t>(i), static_cast<std::uint8_t>(hero.j + 1),
                            static_cast<std::uint8_t>(times_.hole_cycles + kExtraHoleCycles),
                            kHoleCycleTime});
  }

  /// All that follows the input.
  void run(Control& control) {
    age_holes();
    run_hero(control);
    if (state_.outcome != GameStatus::running) return;
    for (Enemy& enemy : state_.enemies) run_enemy(enemy);
  }

 private:
  enum class Progress { waiting, crushed, between_cells, arrived };

  void age_holes() {
    bool some_ended = false;
    for (Hole& hole : state_.holes) {
      const int left = hole.timer - tick_time_;
      const bool due = left < tick_time_;
      hole.timer = static_cast<std::uint8_t>(due ? left + kHoleCycleTime : left);
      if (!due) continue;
      if (--hole.cycles == kClosedCycles) cells_.set(hole.i, hole.j, Cell::brick);
      some_ended |= hole.cycles == 0;
    }
    if (some_ended) state_.holes.erase_if([](const Hole& hole) { return hole.cycles == 0; });
  }

  template <class Runner>
  static void wind_up(Runner& runner) {
    runner.timer = static_cast<std::int16_t>(runner.timer + runner.interval);
  }

  template <class Runner>
  Progress advance(Runner& runner) {
    runner.timer = static_cast<std::int16_t>(runner.timer - tick_time_);
    if (runner.timer >= tick_time_) return Progress::waiting;
    if (cells_.at(runner.i, runner.j) == Cell::brick) return Progress::crushed;
    runner.x = static_cast<std::uint8_t>(runner.x + step_i(runner.dir));
    runner.y = static_cast<std::uint8_t>(runner.y + step_j(runner.dir));
    if (++runner.point >= kPointsPerCell) return Progress::arrived;
    wind_up(runner);
    return Progress::between_cells;
  }

  template <class Runner>
  static void enter_cell(Runner& runner) {
    runner.point = 0;
    runner.i = runner.x / kPointsPerCell;
    runner.j = runner.y / kPointsPerCell;
  }

  static Pose pose_for(Direction wish, Pose pose, bool on_bar) {
    if (wish == Direction::up) return Pose::climb_up;
    if (wish == Direction::down) return Pose::climb_down;
    if (wish == Direction::right) return on_bar ? Pose::hang_right : Pose::run_right;
    if (wish == Direction::left) pose = Pose::run_left;
    return on_bar && (pose == Pose::run_left || pose == Pose::run_right) ? Pose::hang_left : pose;
  }

  // Sets what a runner that has arrived does next, but for its direction, which it returns.
  template <class Runner>
  Direction choose(Runner& runner, Direction came, Direction wish, Moves moves, const Enemy* under,
                   std::int16_t run_time, std::int16_t fall_time) {
    const bool on_bar = cells_.at(runner.i, runner.j) == Cell::bar;
    const bool falls = (on_bar && wish == Direction::down) ||
                       (under == nullptr ? moves.in_the_air() : under->falling && !moves.has(wish));
    if (falls) {
      if (!runner.falling) {
        runner.pose = came == Direction::right ? Pose::fall_right : Pose::fall_left;
      }
      runner.falling = true;
      runner.interval = under == nullptr ? fall_time : times_.enemy_fall;
      return Direction::down;
    }
    runner.falling = false;
    runner.interval = run_time;
    runner.pose = pose_for(wish, runner.pose, on_bar);
    return moves.has(wish) ? wish : Direction::stand;
  }

  [[nodiscard]] bool hero_is_caught() const {
    const Hero& hero = state_.hero;
    return std::any_of(state_.enemies.begin(), state_.enemies.end(), [&](const Enemy& enemy) {
      const int below = enemy.y - hero.y;
      return std::abs(enemy.x - hero.x) < kPointsPerCell && below > -kPointsPerCell &&
             below < kPointsPerCell - 1;
    });
  }

  void run_hero(Control& control) {
    Hero& hero = state_.hero;
    const Progress progress = advance(hero);
    if (progress == Progress::waiting) return;
    if (progress == Progress::crushed) {
      state_.outcome = GameStatus::lost;
      return;
    }
    if (hero.j == 1 && state_.gold <= 0 && cells_.moves(hero.i, 1).has(Direction::stand)) {
      state_.outcome = GameStatus::won;
      return;
    }
    if (hero.falling && hero.interval != times_.enemy_fall) {
      hero.carried = carrier(state_, hero.x, hero.y) != nullptr;
      if (hero.carried) hero.interval = times_.enemy_fall;
    }
    if (hero_is_caught()) {
      state_.outcome = GameStatus::lost;
      return;
    }
    if (progress == Progress::arrived) hero_arrives(control);
  }

  void hero_arrives(Control& control) {
    Hero& hero = state_.hero;
    enter_cell(hero);
    if (cells_.at(hero.i, hero.j) == Cell::gold) {
      cells_.set(hero.i, hero.j, Cell::free);
      count_off_gold();
      state_.score += kGoldScore;
    }
    const Moves moves = cells_.moves(hero.i, hero.j);
    const Enemy* under = carrier(state_, hero.x, hero.y);
    hero.carried = under != nullptr;
    hero.dir = choose(hero, hero.dir, wish_of(control, hero, moves), moves, under, times_.hero_run,
                      times_.hero_fall);
    wind_up(hero);
  }

  void count_off_gold() {
    if (--state_.gold > 0) return;
    for (const Place& rung : level_.hidden_ladders) cells_.set(rung.i, rung.j, Cell::ladder);
  }

  void run_enemy(Enemy& enemy) {
    const Progress progress = advance(enemy);
    if (progress == Progress::crushed) be_reborn(enemy);
    if (progress == Progress::crushed || progress == Progress::arrived) enemy_arrives(enemy);
    if (progress == Progress::between_cells && enemy.point == 1 && enemy.dir == Direction::down &&
        cells_.at(enemy.i, enemy.j + 1) == Cell::hole) {
      cells_.set(enemy.i, enemy.j + 1, Cell::used_hole);
      if (enemy.gold) drop_gold(enemy);
      state_.score += kEnemyScore;
    }
  }

  void enemy_arrives(Enemy& enemy) {
    // Its claim is on the cell that it has reached, which is its own once it stands there.
    const Direction came = std::exchange(enemy.dir, Direction::stand);
    enter_cell(enemy);
    if (came != Direction::stand) handle_gold(enemy);
    const bool in_hole = cells_.at(enemy.i, enemy.j) == Cell::used_hole;
    Direction way =
        in_hole ? choose_in_hole(enemy, came)
                : choose(enemy, came, wish_of(level_, state_, enemy),
                         enemy_moves(level_, cells_, enemy.i, enemy.j),
                         carrier(state_, enemy.x, enemy.y), times_.enemy_run, times_.enemy_fall);
    if (came == Direction::up && cells_.at(enemy.i, enemy.j + 1) == Cell::used_hole &&
        occupant(state_, enemy.i, enemy.j + 1) == nullptr) {
      cells_.set(enemy.i, enemy.j + 1, Cell::hole);
    }
    if (way != Direction::stand) {
      const Enemy* ahead = occupant(state_, enemy.i + step_i(way), enemy.j + step_j(way));
      if (ahead == nullptr || ahead->dir == way) {
        release_claim(enemy);
        enemy.dir = way;
        enemy.behind = ahead == nullptr ? kNobody : number_of(state_, *ahead);
      } else {
        way = Direction::stand;
        enemy.point = kPointsPerCell - 1;
      }
    }
    if (!level_.traditional() && way == Direction::stand && !in_hole) {
      enemy.sideways = !enemy.sideways;
      enemy.point = kPointsPerCell - 1;
    }
    wind_up(enemy);
  }

  Direction choose_in_hole(Enemy& enemy, Direction came) const {
    enemy.falling = false;
    if (came == Direction::down) {
      enemy.interval = times_.enemy_trapped;
      return Direction::stand;
    }
    enemy.interval = times_.enemy_run;
    enemy.pose = Pose::climb_up;
    return Direction::up;
  }

  void release_claim(const Enemy& enemy) {
    const std::int8_t number = number_of(state_, enemy);
    for (Enemy& other : state_.enemies) {
      if (other.behind == number) other.behind = enemy.behind;
    }
  }

  void handle_gold(Enemy& enemy) {
    const Cell here = cells_.at(enemy.i, enemy.j);
    const Cell below = cells_.at(enemy.i, enemy.j + 1);
    if (!enemy.gold) {
      if (here == Cell::gold && (level_.traditional() || draw(kGoldDrawRange) >= kTakeGoldFrom)) {
        cells_.set(enemy.i, enemy.j, Cell::free);
        enemy.gold = true;
      }
    } else if (here == Cell::free && below != Cell::free && below != Cell::gold &&
               below != Cell::bar && draw(kGoldDrawRange) >= kDropGoldFrom) {
      drop_gold(enemy);
    }
  }

  void drop_gold(Enemy& enemy) {
    enemy.gold = false;
    if (cells_.at(enemy.i, enemy.j) == Cell::free) {
      cells_.set(enemy.i, enemy.j, Cell::gold);
    } else {
      count_off_gold();
    }
  }

  void be_reborn(Enemy& enemy) {
    release_claim(enemy);
    state_.score += kEnemyScore;
    if (enemy.gold) drop_gold(enemy);
    const Place cell =
        level_.traditional() ? rebirth_cell() : level_.enemies[number_of(state_, enemy) - 1];
    const Enemy* there = occupant(state_, cell.i, cell.j, &enemy);
    place(enemy, cell, times_.enemy_run, kRebirthTimer);
    enemy.behind = there == nullptr ? kNobody : number_of(state_, *there);
  }

  Place rebirth_cell() {
    Rebirth& rebirth = state_.rebirth;
    for (int tries = 0; tries < kRebirthTries; ++tries) {
      if (rebirth.next >= kColumns) shuffle_columns();
      const int i = rebirth.columns[rebirth.next++];
      if (cells_.at(i, kRebirthRow) == Cell::free) return {i, kRebirthRow};
    }
    for (int j = kRebirthRow + 1; j <= kRows; ++j) {
      for (int i = 1; i <= kColumns; ++i) {
        if (cells_.at(i, j) == Cell::free) return {i, j};
      }
    }
    return {kColumns, kRows};
  }

  void shuffle_columns() {
    auto& columns = state_.rebirth.columns;
    std::iota(columns.begin(), columns.end(), std::uint8_t{1});
    for (int count = kColumns; count > 0; --count) {
      // Only a damaged recording draws too much. The original then writes outside its list.
      const int other = draw(count);
      if (other < kColumns) std::swap(columns[other], columns[count - 1]);
    }
    state_.rebirth.next = 0;
  }

  int draw(int range) {
    const int value =
        level_.recording ? recorded_draw() : static_cast<int>(state_.random.next() % range);
    events_.emit(EventType::draw, range, value);
    return value;
  }

  int recorded_draw() {
    const std::vector<std::uint8_t>& draws = level_.recording->draws;
    const std::uint32_t index = state_.playback.draw_index++;
    return static_cast<std::uint8_t>((index < draws.size() ? draws[index] : 0) - 1);
  }

  const Level& level_;
  const Times& times_;
  State& state_;
  Grid& cells_;
  Events& events_;
  int tick_time_;
};

}  // namespace lockstep::kgr
