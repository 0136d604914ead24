#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "games/kgr/grid.h"

// What a scenario is made of. None of it changes in play.
namespace lockstep::kgr {

inline constexpr std::size_t kMaxEnemies = 127;
inline constexpr int kNormalSpeed = 10;
inline constexpr int kMaxSpeed = 20;

enum class RuleSet : std::uint8_t { traditional, kgoldrunner };

/// The intervals between a runner's points, and how long a hole lasts.
struct Times {
  std::int16_t hero_run, hero_fall, enemy_run, enemy_fall, enemy_trapped;
  std::uint8_t hole_cycles;  ///< Without those in which it opens and closes.
};

/// By the number of enemies.
inline constexpr std::array<Times, 6> kTraditionalTimes = {{{40, 58, 78, 88, 340, 23},
                                                            {50, 68, 78, 88, 340, 32},
                                                            {57, 67, 114, 128, 540, 37},
                                                            {60, 70, 134, 136, 660, 40},
                                                            {63, 76, 165, 150, 800, 46},
                                                            {70, 80, 189, 165, 920, 51}}};
inline constexpr Times kKGoldrunnerTimes = {45, 50, 55, 100, 1000, 40};

struct Place {
  int i = 0;
  int j = 0;
};

/// The bytes of a recording's input.
namespace code {
inline constexpr int kDirection = 128;  ///< Plus a Direction or one of the next two.
inline constexpr int kNoKey = 7;
inline constexpr int kFirstDiagonal = 8;
inline constexpr int kLastDirection = kDirection + 11;
inline constexpr int kDigRight = 133;
inline constexpr int kDigLeft = 134;
inline constexpr int kMouse = 146;
inline constexpr int kKeyboard = 147;
inline constexpr int kLaptop = 148;
inline constexpr int kClickKeys = 156;
inline constexpr int kHoldKeys = 157;
inline constexpr int kGiveUp = 166;
inline constexpr int kSpeed = 224;  ///< Plus the speed.
inline constexpr int kEnd = 255;
}  // namespace code

struct Recording {
  std::vector<std::uint8_t> input;
  std::vector<std::uint8_t> draws;  ///< Each plus 1.
  bool keyboard = false;
  bool hold_keys = false;
  int speed = kNormalSpeed;
  std::int32_t score = 0;
};

struct Level {
  [[nodiscard]] bool traditional() const { return rules == RuleSet::traditional; }
  [[nodiscard]] const Times& times() const {
    if (!traditional()) return kKGoldrunnerTimes;
    return kTraditionalTimes[std::min(enemies.size(), kTraditionalTimes.size() - 1)];
  }

  RuleSet rules = RuleSet::traditional;
  bool dig_while_falling = true;
  Grid cells;
  int gold = 0;
  Place hero;
  std::vector<Place> enemies;
  std::vector<Place> hidden_ladders;
  std::optional<Recording> recording;  ///< Without one, the level is played freely.
};

}  // namespace lockstep::kgr
