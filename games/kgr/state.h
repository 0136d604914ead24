#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "games/kgr/level.h"
#include "sim/frame.h"
#include "sim/toolkit/fixed_vector.h"
#include "sim/toolkit/random.h"

// The visible members are the values that original.json maps.
namespace lockstep::kgr {

inline constexpr int kPointsPerCell = 4;
/// The hero passes at most 54 cells while a hole lasts, and digs at most twice at each.
inline constexpr std::size_t kMaxHoles = 128;
inline constexpr std::int8_t kNobody = -1;

enum class Pose : std::uint8_t {
  run_right,
  run_left,
  hang_right,
  hang_left,
  climb_up,
  climb_down,
  fall_right,
  fall_left
};

constexpr std::array<std::string_view, 8> enum_names(Pose) {
  return {"run_right", "run_left",   "hang_right", "hang_left",
          "climb_up",  "climb_down", "fall_right", "fall_left"};
}

struct Hero {
  std::uint8_t i, j;  ///< The cell that it is in, or is leaving.
  std::uint8_t x, y;  ///< In points.
  std::uint8_t point;
  Direction dir;
  Pose pose;
  bool falling;
  std::int16_t interval, timer;
  bool carried;  ///< When he last looked.
  static constexpr std::string_view kUnkeyed[] = {"pose"};
};

struct Enemy {
  std::uint8_t i, j;
  std::uint8_t x, y;
  std::uint8_t point;
  Direction dir;
  Pose pose;
  bool falling;
  std::int16_t interval, timer;
  bool gold;
  bool sideways;       ///< How it searches, under the KGoldrunner rules.
  std::int8_t behind;  ///< The number of the enemy whose claim lies under its own.
  static constexpr std::string_view kUnkeyed[] = {"pose"};
};

struct Hole {
  std::uint8_t i, j;
  std::uint8_t cycles;
  std::uint8_t timer;
};

struct Rebirth {
  std::array<std::uint8_t, kColumns> columns;
  std::uint8_t next;
};

/// Where the hero's wish comes from.
struct Control {
  bool keyboard;
  bool hold_keys;
  std::uint8_t key;        ///< The last direction given, as a recording numbers it.
  std::uint8_t direction;  ///< That, or the last wish that a pointer or held keys gave.
  std::uint8_t pointer_i, pointer_j;
};

struct Playback {
  Control control;
  std::uint32_t input_index;
  std::uint8_t repeats;  ///< The ticks left of the entry at that index.
  std::uint32_t draw_index;
};

struct State {
  GameStatus outcome;
  bool started;
  std::uint8_t tick_time;
  std::int16_t gold;  ///< Still to be taken, with what enemies carry.
  std::int32_t score;
  Hero hero;
  MsvcRand random;  ///< In free play only, as the next is in a recording only.
  Playback playback;
  Rebirth rebirth;
  Grid cells;
  FixedVector<Enemy, kMaxEnemies> enemies;
  FixedVector<Hole, kMaxHoles> holes;
  static constexpr std::string_view kHidden[] = {"outcome", "random", "playback"};
  static constexpr std::string_view kUnkeyed[] = {"score"};
};

/// An enemy's number is its index plus 1.
inline std::int8_t number_of(const State& state, const Enemy& enemy) {
  return static_cast<std::int8_t>(&enemy - state.enemies.begin() + 1);
}

/// The enemy with the newest claim on a cell, if there is one. `apart` is left out.
inline const Enemy* occupant(const State& state, int i, int j, const Enemy* apart = nullptr) {
  const Enemy* newest = nullptr;
  std::int8_t below = kNobody;
  for (const Enemy* enemy = state.enemies.begin(); enemy != state.enemies.end();) {
    if (enemy->behind == below && enemy != apart && enemy->i + step_i(enemy->dir) == i &&
        enemy->j + step_j(enemy->dir) == j) {
      newest = enemy;
      below = number_of(state, *enemy);
      enemy = state.enemies.begin();
    } else {
      ++enemy;
    }
  }
  return newest;
}

/// The first enemy that a runner at this position stands on.
inline const Enemy* carrier(const State& state, int x, int y) {
  for (const Enemy& enemy : state.enemies) {
    const int below = enemy.y - y;
    const bool near = enemy.x > x - kPointsPerCell && enemy.x < x + kPointsPerCell;
    if (near && (below == kPointsPerCell || below == kPointsPerCell - 1)) return &enemy;
  }
  return nullptr;
}

}  // namespace lockstep::kgr
