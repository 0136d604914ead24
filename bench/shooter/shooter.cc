// A model the size of a shooter's level, for measuring. Its rules only keep 2,000 entities busy.
#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "sim/export_game.h"
#include "sim/toolkit/optional.h"
#include "sim/toolkit/pool.h"
#include "sim/toolkit/random.h"
#include "sim/toolkit/trigonometry.h"
#include "sim/toolkit/variant.h"

namespace lockstep::shooter {
namespace {

using Distance = Fixed<32, 16>;
using Heading = Angle<16>;

enum class Species : std::uint8_t { trooper, hound, drone, brute };
constexpr std::array<std::string_view, 4> enum_names(Species) {
  return {"trooper", "hound", "drone", "brute"};
}

struct Vector {
  Distance x, y, z;
};

struct Body {
  Vector position, velocity;
  Heading heading;
  Distance radius, height;
};

struct Monster {
  Body body;
  Species species;
  Vector home;
  std::int32_t health;
  std::uint32_t flags;
  std::uint16_t frame, timer;
  std::optional<std::uint16_t> target;
};

struct Projectile {
  Body body;
  std::uint16_t owner, damage, timer;
};

struct Pickup {
  static constexpr std::string_view kName = "pickup";
  Vector position;
  std::uint16_t amount;
  bool taken;
};

struct Lift {
  static constexpr std::string_view kName = "lift";
  Distance height, low, high, speed;
};

class Shooter {
 public:
  struct State {
    Body player;
    Pool<Monster, 900> monsters;
    Pool<Projectile, 700> projectiles;
    Pool<std::variant<Pickup, Lift>, 399> fixtures;
    Xorshift32 rng;
  };
  enum class Command { turn, walk };
  enum class Event { pickup };

  static constexpr std::string_view kDescription = R"({
    "game": "shooter",
    "build": "1",
    "scenarios": ["arena"],
    "commands": [{"name": "turn", "args": [{"name": "degrees", "min": -180, "max": 180}]},
                 {"name": "walk"}],
    "events": [{"name": "pickup", "fields": [{"name": "fixture"}]}]
  })";

  [[nodiscard]] static State reset(std::uint64_t seed) {
    State state{.rng = Xorshift32(seed * 2 + 1)};
    while (!state.monsters.full()) state.monsters.add(new_monster(state.rng));
    while (!state.fixtures.full()) state.fixtures.add(new_fixture(state.rng));
    fire_projectiles(state);
    return state;
  }

  static void legal(const State& /*state*/, ActionList& actions) {
    actions.add(Command::turn, -15);
    actions.add(Command::turn, 15);
    actions.add(Command::walk);
  }

  static void apply_action(State& state, const Action& action, Events& /*events*/) {
    const bool walks = static_cast<Command>(action.command) == Command::walk;
    aim(state.player, state.player.heading + Heading::from_degrees(action.args[0]), walks ? 8 : 0);
    move(state.player);
  }

  static void advance_ai(State& state, Events& /*events*/) {
    for (const auto id : state.monsters.ids()) think(state.monsters[id], state);
  }

  static void resolve_combat(State& state, Events& events) {
    for (const auto id : state.projectiles.ids()) {
      Projectile& projectile = state.projectiles[id];
      move(projectile.body);
      if (--projectile.timer > 0) continue;
      if (const auto target = state.monsters[projectile.owner].target) {
        hurt(state.monsters[*target], projectile, state.rng);
      }
      state.projectiles.erase(id);
    }
    fire_projectiles(state);
    for (const auto id : state.fixtures.ids()) {
      if (Lift* lift = std::get_if<Lift>(&state.fixtures[id])) {
        run(*lift);
      } else if (take(std::get<Pickup>(state.fixtures[id]), state.player)) {
        events.emit(Event::pickup, id);
      }
    }
  }

 private:
  static Vector anywhere(Xorshift32& rng) {
    const auto within = [&](unsigned bits) {
      return Distance::from_raw(static_cast<std::int32_t>(rng.next()) >> (16 - bits));
    };
    return {within(12), within(12), within(7)};
  }

  static Monster new_monster(Xorshift32& rng) {
    const Vector home = anywhere(rng);
    return {.body = {home, {}, {}, Distance::from_integer(20), Distance::from_integer(56)},
            .species = static_cast<Species>(rng.next() % 4),
            .home = home,
            .health = 150,
            .flags = rng.next() >> 8,
            .timer = static_cast<std::uint16_t>(1 + rng.next() % 64)};
  }

  static std::variant<Pickup, Lift> new_fixture(Xorshift32& rng) {
    const Vector place = anywhere(rng);
    if (rng.next() % 4 != 0) return Pickup{place, static_cast<std::uint16_t>(rng.next() % 50)};
    return Lift{place.z, place.z, place.z + Distance::from_integer(64), Distance::from_ratio(3, 2)};
  }

  static void aim(Body& body, Heading heading, int speed) {
    body.heading = heading;
    body.velocity = {cos<Distance>(heading) * speed, sin<Distance>(heading) * speed, {}};
  }

  static void move(Body& body) {
    body.position.x += body.velocity.x;
    body.position.y += body.velocity.y;
  }

  static void think(Monster& monster, State& state) {
    move(monster.body);
    monster.frame = static_cast<std::uint16_t>((monster.frame + 1) % 600);
    if (--monster.timer > 0) return;
    monster.timer = static_cast<std::uint16_t>(32 + state.rng.next() % 64);
    const Vector& goal =
        (monster.target ? state.monsters[*monster.target].body : state.player).position;
    const Vector& here = monster.body.position;
    aim(monster.body, atan2<16>((goal.y - here.y).raw(), (goal.x - here.x).raw()), 2);
    if (state.rng.next() % 8 == 0) monster.target = any_monster(state);
  }

  static std::uint16_t any_monster(State& state) {
    return static_cast<std::uint16_t>(state.rng.next() % state.monsters.capacity());
  }

  static void fire_projectiles(State& state) {
    while (!state.projectiles.full()) {
      const std::uint16_t owner = any_monster(state);
      Projectile projectile{state.monsters[owner].body, owner,
                            static_cast<std::uint16_t>(3 + state.rng.next() % 22),
                            static_cast<std::uint16_t>(20 + state.rng.next() % 60)};
      aim(projectile.body, projectile.body.heading + Heading::from_raw(state.rng.next() % 512), 10);
      state.projectiles.add(projectile);
    }
  }

  static void hurt(Monster& monster, const Projectile& projectile, Xorshift32& rng) {
    monster.health -= projectile.damage;
    monster.target = projectile.owner;
    if (monster.health <= 0) monster = new_monster(rng);
  }

  static void run(Lift& lift) {
    lift.height += lift.speed;
    if (lift.height <= lift.low || lift.height >= lift.high) lift.speed = -lift.speed;
  }

  static bool take(Pickup& pickup, const Body& player) {
    constexpr Distance kReach = Distance::from_integer(48);
    if (pickup.taken) return false;
    return pickup.taken = abs(pickup.position.x - player.position.x) < kReach &&
                          abs(pickup.position.y - player.position.y) < kReach;
  }
};

}  // namespace
}  // namespace lockstep::shooter

LOCKSTEP_EXPORT_GAME(lockstep::shooter::Shooter)
