#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "games/tactics/state.h"

// What never changes on one map, with the tables that spare the rules all searching.
namespace lockstep::tactics {

inline constexpr int kMapSize = 64;
inline constexpr std::size_t kMaxWalkableTiles = 1024;
inline constexpr std::size_t kMaxPosts = 240;
inline constexpr std::size_t kMaxRouteTiles = 4;
inline constexpr int kMaxStride = 15;
inline constexpr int kMaxSight = 15;

/// From `floor` on, soldiers can walk. The drops follow the order of Direction.
enum class Ground : std::uint8_t {
  wall,
  cover,
  pit,
  floor,
  post,
  exit,
  drop_north,
  drop_east,
  drop_south,
  drop_west,
};

/// A tile and the things on it, each as its bit of a Mask, or 0.
struct Square {
  Ground ground = Ground::wall;
  Mask door = 0;
  Mask item = 0;
  Mask target = 0;
  Mask trigger = 0;
  Mask switched_doors = 0;
  std::uint16_t cell = 0;  ///< Numbers the walkable tiles from 1.

  [[nodiscard]] bool soldiers_walk() const { return ground >= Ground::floor && target == 0; }
  [[nodiscard]] bool guards_walk() const { return soldiers_walk() && !is_drop() && door == 0; }
  [[nodiscard]] bool is_post() const { return ground == Ground::post || ground == Ground::exit; }
  [[nodiscard]] bool is_drop() const { return ground >= Ground::drop_north; }
};

/// In place of a route's first step: there is no route, or it is already at its end.
inline constexpr Direction kNoStep = Direction::north_east;

/// How one walkable tile relates to another.
struct Link {
  Direction soldier_step = kNoStep;
  Direction guard_step = kNoStep;
  Mask doors_in_sight = 0;    ///< These must be open for the one to see the other.
  std::uint8_t cones : 4 {};  ///< A bit for each facing that sees it, if no wall is between.
  std::uint8_t ahead : 4 {};
};

struct Move {
  Tile to;
  std::uint8_t steps;
  Mask doors;  ///< These must be open.
};

enum class ItemKind : std::uint8_t { key, intel, ammo, medkit, supply };

struct ItemPlan {
  ItemKind kind;
  std::uint8_t amount;
};

struct TriggerPlan {
  Mask doors;
  bool alarm;
  std::uint8_t damage;
};

struct GuardPlan {
  Guard start;
  std::array<Tile, kMaxRouteTiles> route;
  std::uint8_t route_size;
  std::uint8_t sight;
  std::uint8_t hearing;
};

struct ObjectivePlan {
  Progress needs;
  Progress unless;
};

/// Something with an id in the map file.
struct Thing {
  std::string id;
  Kind kind;
  unsigned number;
  Tile at;

  [[nodiscard]] Mask bit() const { return static_cast<Mask>(1U << number); }
  [[nodiscard]] Progress progress() const { return progress_bits(kind, bit()); }
};

class Level {
 public:
  std::string name;
  Tile origin;
  std::vector<std::string> rows;
  std::vector<Thing> things;  ///< In the order of the content ids.
  grid::TileGrid<Square, kMapSize, kMapSize> squares;

  int stride = 0;
  bool lethal = true;
  FixedVector<Soldier, kMaxSoldiers> squad;
  Direction facing = Direction::north;
  std::uint8_t ammo = 0;

  Mask open_doors = 0;
  Mask remote_doors = 0;  ///< Those that a switch or trigger works.
  std::array<Mask, kMaxThings> door_keys{};
  std::array<ItemPlan, kMaxThings> items{};
  std::array<TriggerPlan, kMaxThings> triggers{};
  std::array<GuardPlan, kMaxGuards> guards{};
  std::size_t guard_count = 0;
  FixedVector<ObjectivePlan, kMaxThings> objectives;
  Mask primary_objectives = 0;

  /// Call once the rest is filled in, and before link or moves_from.
  void build_tables();

  /// A wall outside the map.
  [[nodiscard]] const Square& square(Tile tile) const {
    static constexpr Square kOutside;
    return squares.contains(tile) ? squares[tile] : kOutside;
  }

  /// Tiles that are not walkable have no route and no sight.
  [[nodiscard]] const Link& link(Tile from, Tile to) const {
    return links_[square(to).cell * cells_ + square(from).cell];
  }

  /// The posts within a stride, by y and then x.
  [[nodiscard]] std::span<const Move> moves_from(Tile post) const {
    return moves_[square(post).cell];
  }

 private:
  void link_routes(std::span<const Tile> walkable);
  void link_sight(Tile from, Tile to);
  void add_move(Tile from, Tile to);
  Link& link_to_fill(Tile from, Tile to) {
    return links_[square(to).cell * cells_ + square(from).cell];
  }

  std::size_t cells_ = 0;
  std::vector<Link> links_;
  std::vector<std::vector<Move>> moves_;
};

}  // namespace lockstep::tactics
