#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "sim/grid/tile_grid.h"
#include "sim/toolkit/fixed_vector.h"
#include "sim/toolkit/pool.h"

// What changes in a game of tactics. docs/tactics.md states the rules.
namespace lockstep::tactics {

using grid::Direction;
using grid::Tile;

inline constexpr int kTicksPerBeat = 4;
inline constexpr int kMaxHitPoints = 3;
inline constexpr int kMaxAmmo = 7;
inline constexpr int kProjectileRange = 6;
inline constexpr std::size_t kProjectileRecords = 3;
inline constexpr unsigned kGeneratorMultiplier = 5;
inline constexpr unsigned kGeneratorIncrement = 3;
inline constexpr unsigned kGeneratorModulus = 16;

inline constexpr unsigned kFacings = 4;
inline constexpr std::size_t kMaxSoldiers = 3;
inline constexpr std::size_t kMaxGuards = 4;

/// One bit for each door, item, target, trigger or objective of a map.
using Mask = std::uint8_t;
inline constexpr std::size_t kMaxThings = 8;

enum class Mode : std::uint8_t { patrol, chase, reload, down };
constexpr std::array<std::string_view, 4> enum_names(Mode) {
  return {"patrol", "chase", "reload", "down"};
}

enum class Outcome : std::uint8_t { fighting, cleared, won, lost };
constexpr std::array<std::string_view, 4> enum_names(Outcome) {
  return {"fighting", "cleared", "won", "lost"};
}

struct Soldier {
  Tile at;
  std::uint8_t hit_points;
};

struct Guard {
  Tile at;
  Tile goal;
  Direction facing;
  Mode mode;
  std::uint8_t hit_points;
  std::uint8_t leg;
};

struct Projectile {
  Tile at;
  Direction heading;
  std::uint8_t flown;
  std::uint8_t damage;
  bool high;
  bool hostile;
};

/// The rest of the command in progress; all zero between commands.
struct Order {
  Tile to;  ///< Where the selected soldier ends up.
  std::uint8_t ticks;
};

struct State {
  FixedVector<Soldier, kMaxSoldiers> squad;
  FixedVector<Guard, kMaxGuards> guards;
  Pool<Projectile, kProjectileRecords> projectiles;
  Order order;
  std::uint8_t map;
  Outcome outcome;
  std::uint8_t selected;
  Direction facing;
  std::uint8_t ammo;
  Mask doors;
  Mask items;
  Mask targets;
  Mask triggers;
  Mask objectives;
  std::uint8_t rng;
  std::uint16_t beats;

  static constexpr std::string_view kHidden[] = {"order", "rng"};
  static constexpr std::string_view kUnkeyed[] = {"beats"};
};

/// The kinds of content. Each has one byte of a Progress, in this order.
enum class Kind : std::uint8_t { door, item, target, trigger, guard, objective };
inline constexpr std::array<std::string_view, 6> kKindNames = {"door",    "item",  "target",
                                                               "trigger", "guard", "objective"};
using Progress = std::uint64_t;

constexpr Progress progress_bits(Kind kind, unsigned mask) {
  return Progress{mask} << (kMaxThings * static_cast<unsigned>(kind));
}

/// All that is done or complete.
constexpr Progress progress_of(const State& state) {
  unsigned down = 0;
  for (std::size_t number = 0; number < state.guards.size(); ++number) {
    if (state.guards[number].mode == Mode::down) down |= 1U << number;
  }
  return progress_bits(Kind::door, state.doors) | progress_bits(Kind::item, state.items) |
         progress_bits(Kind::target, state.targets) | progress_bits(Kind::trigger, state.triggers) |
         progress_bits(Kind::guard, down) | progress_bits(Kind::objective, state.objectives);
}

}  // namespace lockstep::tactics
