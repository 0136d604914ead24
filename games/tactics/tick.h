#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "games/tactics/level.h"
#include "games/tactics/state.h"
#include "sim/frame.h"

namespace lockstep::tactics {

/// In the order of the description.
enum class Happened : std::uint8_t {
  projectile_spawn,
  projectile_end,
  soldier_hit,
  guard_hit,
  guard_alert,
  guard_calm,
  guard_down,
  door_open,
  door_shut,
  pickup,
  trigger,
  target_destroyed,
  objective_complete,
  map_start,
  map_cleared,
  squad_lost,
};

/// What can happen within a tick. Its methods follow the sections of docs/tactics.md.
class World {
 public:
  World(const Level& level, State& state, Events& events)
      : level_(level), state_(state), events_(events) {}

  void fire() {
    --state_.ammo;
    const Tile from = active().at;
    shoot(from, state_.facing, false);
    for (std::size_t number = 0; number < state_.guards.size(); ++number) {
      const int distance = grid::manhattan_distance(state_.guards[number].at, from);
      if (distance <= level_.guards[number].hearing) alert(number, from);
    }
  }

  void flip_doors(unsigned doors) {
    state_.doors ^= doors;
    for (; doors != 0; doors &= doors - 1) {
      const int door = std::countr_zero(doors);
      events_.emit((state_.doors >> door & 1) != 0 ? Happened::door_open : Happened::door_shut,
                   door);
    }
  }

  void begin_beat() {
    ++state_.beats;
    if (active().at != state_.order.to) step();
    for (std::size_t number = 0; number < state_.guards.size(); ++number) {
      if (state_.guards[number].mode != Mode::down) act(number);
    }
  }

  void fly_projectiles() {
    for (const auto record : state_.projectiles.ids()) {
      if (!fly(state_.projectiles[record])) continue;
      state_.projectiles.erase(record);
      events_.emit(Happened::projectile_end, record);
    }
  }

  /// Returns whether the map is cleared.
  bool check_objectives() {
    const Progress done = progress_of(state_);
    for (std::size_t number = 0; number < level_.objectives.size(); ++number) {
      const ObjectivePlan& plan = level_.objectives[number];
      if ((done & plan.needs) != plan.needs || (done & plan.unless) != 0) continue;
      if (mark(state_.objectives, 1U << number)) events_.emit(Happened::objective_complete, number);
    }
    return (level_.primary_objectives & ~state_.objectives) == 0 &&
           std::all_of(state_.squad.begin(), state_.squad.end(), [&](const Soldier& soldier) {
             return level_.square(soldier.at).ground == Ground::exit;
           });
  }

 private:
  Soldier& active() { return state_.squad[state_.selected]; }

  // Returns whether the bit is new.
  static bool mark(Mask& mask, unsigned bit) {
    const bool is_new = (bit & ~mask) != 0;
    mask |= bit;
    return is_new;
  }

  static std::uint8_t add_up_to(int most, int value, int amount) {
    return static_cast<std::uint8_t>(std::min(most, value + amount));
  }

  unsigned draw() {
    state_.rng = (kGeneratorMultiplier * state_.rng + kGeneratorIncrement) % kGeneratorModulus;
    return state_.rng / 4U;
  }

  void step() {
    Soldier& soldier = active();
    const Direction way = level_.link(soldier.at, state_.order.to).soldier_step;
    if (way == kNoStep) return;
    state_.facing = way;
    soldier.at = neighbour(soldier.at, way);
    for (std::size_t number = 0; number < state_.guards.size(); ++number) {
      const Guard& guard = state_.guards[number];
      if (guard.at != soldier.at || guard.mode == Mode::down) continue;
      if (guard.mode != Mode::patrol) wound(state_.selected, guard.hit_points);
      fall(number);
    }
    const Square& square = level_.square(soldier.at);
    if (square.item != 0) take(square.item);
    if (mark(state_.triggers, square.trigger)) spring(std::countr_zero(square.trigger));
  }

  void take(Mask item) {
    const int number = std::countr_zero(item);
    const ItemPlan& plan = level_.items[number];
    if (plan.kind == ItemKind::supply) state_.ammo = std::max(state_.ammo, plan.amount);
    if (!mark(state_.items, item)) return;
    events_.emit(Happened::pickup, number);
    if (plan.kind == ItemKind::ammo) state_.ammo = add_up_to(kMaxAmmo, state_.ammo, plan.amount);
    if (plan.kind == ItemKind::medkit) {
      active().hit_points = add_up_to(kMaxHitPoints, active().hit_points, plan.amount);
    }
  }

  void spring(int trigger) {
    const TriggerPlan& plan = level_.triggers[trigger];
    events_.emit(Happened::trigger, trigger);
    flip_doors(plan.doors & ~state_.doors);
    if (plan.alarm) {
      for (std::size_t number = 0; number < state_.guards.size(); ++number) {
        alert(number, active().at);
      }
    }
    if (plan.damage != 0) wound(state_.selected, plan.damage);
  }

  void wound(std::size_t number, int damage) {
    std::uint8_t& hit_points = state_.squad[number].hit_points;
    hit_points = static_cast<std::uint8_t>(std::max(level_.lethal ? 0 : 1, hit_points - damage));
    events_.emit(Happened::soldier_hit, number, damage);
  }

  // A fallen guard keeps nothing of its past, so that states which differ only in that are one.
  void fall(std::size_t number) {
    Guard& guard = state_.guards[number] = level_.guards[number].start;
    guard.hit_points = 0;
    guard.mode = Mode::down;
    events_.emit(Happened::guard_down, number);
  }

  void alert(std::size_t number, Tile tile) {
    Guard& guard = state_.guards[number];
    if (guard.mode == Mode::down) return;
    guard.goal = tile;
    const int east = tile.x - guard.at.x;
    const int south = tile.y - guard.at.y;
    if (east * east > south * south) {
      guard.facing = east > 0 ? Direction::east : Direction::west;
    } else {
      guard.facing = south > 0 ? Direction::south : Direction::north;
    }
    if (guard.mode != Mode::patrol) return;
    guard.mode = Mode::chase;
    events_.emit(Happened::guard_alert, number);
  }

  void act(std::size_t number) {
    Guard& guard = state_.guards[number];
    const GuardPlan& plan = level_.guards[number];
    if (guard.mode == Mode::reload) {
      guard.mode = Mode::chase;
    } else if (const Soldier* seen = first_seen(guard, plan.sight)) {
      guard.mode == Mode::patrol ? alert(number, seen->at) : attack(guard, seen->at);
    } else if (guard.mode == Mode::patrol) {
      patrol(guard, plan);
    } else if (!walk(guard, guard.goal)) {
      guard.mode = Mode::patrol;
      guard.goal = plan.start.goal;
      events_.emit(Happened::guard_calm, number);
    }
  }

  [[nodiscard]] const Soldier* first_seen(const Guard& guard, int sight) const {
    for (const Soldier& soldier : state_.squad) {
      const Link& link = level_.link(guard.at, soldier.at);
      if ((link.cones >> static_cast<unsigned>(guard.facing) & 1) != 0 && link.ahead <= sight &&
          (link.doors_in_sight & ~state_.doors) == 0) {
        return &soldier;
      }
    }
    return nullptr;
  }

  void attack(Guard& guard, Tile tile) {
    guard.goal = tile;
    const bool straight_ahead = tile.x == guard.at.x || tile.y == guard.at.y;
    if (straight_ahead && !state_.projectiles.full()) {
      shoot(guard.at, guard.facing, true);
      guard.mode = Mode::reload;
    } else {
      walk(guard, tile);
    }
  }

  void patrol(Guard& guard, const GuardPlan& plan) {
    if (guard.at == plan.route[guard.leg] && ++guard.leg >= plan.route_size) guard.leg = 0;
    if (!walk(guard, plan.route[guard.leg])) guard.facing = plan.start.facing;
  }

  // False if the guard is there already or has no route.
  bool walk(Guard& guard, Tile to) {
    const Direction way = level_.link(guard.at, to).guard_step;
    if (way == kNoStep) return false;
    guard.facing = way;
    const Tile next = neighbour(guard.at, way);
    if (soldier_on(next) == kMaxSoldiers) guard.at = next;
    return true;
  }

  // kMaxSoldiers if there is none.
  [[nodiscard]] std::size_t soldier_on(Tile tile) const {
    for (std::size_t number = 0; number < state_.squad.size(); ++number) {
      if (state_.squad[number].at == tile) return number;
    }
    return kMaxSoldiers;
  }

  void shoot(Tile from, Direction heading, bool hostile) {
    const bool high = draw() >= 2;
    const std::uint8_t damage = draw() == 3 ? 2 : 1;
    const auto record = state_.projectiles.add({from, heading, 0, damage, high, hostile});
    events_.emit(Happened::projectile_spawn, *record);
  }

  // Returns whether the projectile ends.
  bool fly(Projectile& projectile) {
    if (strike(projectile)) return true;
    projectile.at = neighbour(projectile.at, projectile.heading);
    ++projectile.flown;
    const Square& square = level_.square(projectile.at);
    if (square.ground == Ground::wall || (square.door & ~state_.doors) != 0) return true;
    if (square.ground == Ground::cover && !projectile.high && projectile.flown != 1) return true;
    if (square.target != 0) {
      if (!projectile.hostile && mark(state_.targets, square.target)) {
        events_.emit(Happened::target_destroyed, std::countr_zero(square.target));
      }
      return true;
    }
    return strike(projectile) || projectile.flown >= kProjectileRange;
  }

  bool strike(const Projectile& projectile) {
    return projectile.hostile ? strike_soldier(projectile) : strike_guard(projectile);
  }

  bool strike_soldier(const Projectile& projectile) {
    const std::size_t number = soldier_on(projectile.at);
    if (number != kMaxSoldiers) wound(number, projectile.damage);
    return number != kMaxSoldiers;
  }

  bool strike_guard(const Projectile& projectile) {
    for (std::size_t number = 0; number < state_.guards.size(); ++number) {
      Guard& guard = state_.guards[number];
      if (guard.at != projectile.at || guard.mode == Mode::down) continue;
      events_.emit(Happened::guard_hit, number, projectile.damage);
      if (guard.hit_points <= projectile.damage) {
        fall(number);
      } else {
        guard.hit_points -= projectile.damage;
        alert(number, active().at);
      }
      return true;
    }
    return false;
  }

  const Level& level_;
  State& state_;
  Events& events_;
};

}  // namespace lockstep::tactics
