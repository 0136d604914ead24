#include "games/tactics/map_file.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "base/cat.h"
#include "base/embedded.h"
#include "base/json_document.h"
#include "base/text.h"

namespace lockstep {
std::span<const EmbeddedFile> tactics_maps();
}

namespace lockstep::tactics {
namespace {

constexpr std::int64_t kMapFormatVersion = 1;
constexpr std::size_t kMaxCampaignMaps = 64;
constexpr std::string_view kGroundGlyphs = "#=~.oE^>v<";  // In the order of Ground.

std::vector<JsonNode> list_of(const JsonNode& node, std::size_t least, std::size_t most) {
  std::vector<JsonNode> items = node.items();
  if (items.size() >= least && items.size() <= most) return items;
  node.fail(cat("expected a list of ", least == most ? "" : cat(least, " to "), most, ", found ",
                node.exists() ? cat(items.size()) : "nothing"));
  return {};
}

std::uint8_t small_number(const JsonNode& node, int fallback, int low, int high) {
  return static_cast<std::uint8_t>(node.integer_or(fallback, low, high));
}

std::string read_id(const JsonNode& node) {
  std::string id = node.string();
  if (id.empty() || id.size() > 64 ||
      id.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos) {
    node.fail(cat("expected 1 to 64 lower-case letters, digits, - or _, found ",
                  excerpt(node.json(), 70)));
  }
  return id;
}

Tile read_tile(const JsonNode& node) {
  const std::vector<JsonNode> pair = list_of(node, 2, 2);
  if (pair.empty()) return {};
  const auto x = static_cast<int>(pair[0].integer(0, kMapSize - 1));
  return grid::tile_at(x, static_cast<int>(pair[1].integer(0, kMapSize - 1)));
}

Direction read_facing(const JsonNode& node) {
  if (!node.exists()) return Direction::north;
  return static_cast<Direction>(node.choice({"north", "east", "south", "west"}));
}

// Reads one map. As with JsonNode, it goes on after an error with values that are safe to use.
class MapReader {
 public:
  MapReader(const JsonDocument& document, Level& level) : document_(document), level_(level) {}

  void read(const JsonNode& map) {
    map.allow_only({"version", "name", "about", "origin", "tiles", "stride", "lethal", "squad",
                    "facing", "ammo", "items", "targets", "doors", "switches", "triggers", "guards",
                    "objectives"});
    level_.name = read_id(map["name"]);
    (void)map["about"].string_or("");
    if (map["origin"].exists()) level_.origin = read_tile(map["origin"]);
    level_.stride = small_number(map["stride"], 9, 1, kMaxStride);
    level_.lethal = map["lethal"].boolean_or(true);
    level_.facing = read_facing(map["facing"]);
    level_.ammo = small_number(map["ammo"], 0, 0, kMaxAmmo);
    read_ground(map["tiles"]);
    for (const JsonNode& node : list_of(map["squad"], 1, kMaxSoldiers)) read_soldier(node);
    for (const JsonNode& node : list_of(map["targets"], 0, kMaxThings)) read_target(node);
    for (const JsonNode& node : list_of(map["items"], 0, kMaxThings)) read_item(node);
    for (const JsonNode& node : list_of(map["doors"], 0, kMaxThings)) read_door(node);
    for (const JsonNode& node : map["switches"].items()) read_switch(node);
    for (const JsonNode& node : list_of(map["triggers"], 0, kMaxThings)) read_trigger(node);
    for (const JsonNode& node : list_of(map["guards"], 0, kMaxGuards)) read_guard(node);
    for (const JsonNode& node : list_of(map["objectives"], 0, kMaxThings)) read_objective(node);
    if (!document_.status().ok()) return;
    std::stable_sort(level_.things.begin(), level_.things.end(),
                     [](const Thing& a, const Thing& b) { return a.kind < b.kind; });
    level_.build_tables();
    check_patrols(map["guards"].items());
  }

 private:
  void read_ground(const JsonNode& tiles) {
    for (const JsonNode& row : list_of(tiles, 1, kMapSize - level_.origin.y)) read_row(row);
    const auto count = [&](auto predicate) {
      const auto& squares = level_.squares.tiles;
      return static_cast<std::size_t>(std::count_if(squares.begin(), squares.end(), predicate));
    };
    const std::size_t walkable = count([](const Square& s) { return s.soldiers_walk(); });
    const std::size_t posts = count([](const Square& s) { return s.is_post(); });
    if (walkable > kMaxWalkableTiles) {
      tiles.fail(cat("expected at most ", kMaxWalkableTiles, " walkable tiles, found ", walkable));
    }
    if (posts > kMaxPosts) tiles.fail(cat("expected at most ", kMaxPosts, " posts, found ", posts));
    if (count([](const Square& s) { return s.ground == Ground::exit; }) == 0) {
      tiles.fail("the map has no exit, E");
    }
  }

  void read_row(const JsonNode& node) {
    const int y = level_.origin.y + static_cast<int>(level_.rows.size());
    int x = level_.origin.x;
    for (const char glyph : level_.rows.emplace_back(node.string())) {
      if (x == kMapSize) return node.fail(cat("the row goes past x = ", kMapSize - 1));
      const std::size_t ground = kGroundGlyphs.find(glyph == ' ' ? '#' : glyph);
      if (ground == std::string_view::npos) {
        return node.fail(
            cat("the tile at [", x, ", ", y, "] is not a space or one of ", kGroundGlyphs));
      }
      level_.squares[grid::tile_at(x++, y)].ground = static_cast<Ground>(ground);
    }
  }

  template <class Suits>
  Tile read_place(const JsonNode& node, std::string_view expected, Suits suits) {
    const Tile tile = read_tile(node);
    if (!suits(level_.square(tile))) {
      node.fail(cat("expected ", expected, ", found ", name_square(level_.square(tile)), " at [",
                    tile.x, ", ", tile.y, "]"));
    }
    return tile;
  }

  static std::string name_square(const Square& square) {
    if (square.target != 0) return "a target";
    if (square.door != 0) return "a door";
    if (square.switched_doors != 0) return "a switch";
    return cat("'", kGroundGlyphs.substr(static_cast<std::size_t>(square.ground), 1), "'",
               square.item != 0 ? " with an item" : "",
               square.trigger != 0 ? " with a trigger" : "");
  }

  Thing add_thing(const JsonNode& node, Kind kind, Tile at) {
    Thing thing{read_id(node["id"]), kind, 0, at};
    for (const Thing& other : level_.things) {
      if (other.id == thing.id) node["id"].fail(cat("the id ", thing.id, " is used twice"));
      if (other.kind == kind) ++thing.number;
    }
    return level_.things.emplace_back(std::move(thing));
  }

  // Null after an error.
  template <class Suits>
  const Thing* find_thing(const JsonNode& node, std::string_view expected, Suits suits) {
    const std::string id = node.string();
    std::vector<std::string> known;
    for (const Thing& thing : level_.things) {
      if (!suits(thing)) continue;
      if (thing.id == id) return &thing;
      known.push_back(thing.id);
    }
    node.fail(cat("expected the id of ", expected, ", found ", excerpt(node.json(), 70),
                  suggestion(id, known)));
    return nullptr;
  }

  void read_soldier(const JsonNode& node) {
    node.allow_only({"at", "hit_points"});
    level_.squad.push_back(
        {read_place(node["at"], "a post", [](const Square& s) { return s.is_post(); }),
         small_number(node["hit_points"], kMaxHitPoints, 1, kMaxHitPoints)});
  }

  Tile read_bare_floor(const JsonNode& node) {
    return read_place(node, "bare floor", [](const Square& s) {
      return s.ground == Ground::floor && (s.target | s.door) == 0;
    });
  }

  void read_target(const JsonNode& node) {
    node.allow_only({"id", "at"});
    const Thing target = add_thing(node, Kind::target, read_bare_floor(node["at"]));
    level_.squares[target.at].target = target.bit();
  }

  void read_item(const JsonNode& node) {
    node.allow_only({"id", "at", "kind", "amount"});
    const Tile at = read_place(node["at"], "a walkable tile with no item",
                               [](const Square& s) { return s.soldiers_walk() && s.item == 0; });
    const Thing item = add_thing(node, Kind::item, at);
    level_.squares[at].item = item.bit();
    const auto kind =
        static_cast<ItemKind>(node["kind"].choice({"key", "intel", "ammo", "medkit", "supply"}));
    if (kind < ItemKind::ammo && node["amount"].exists()) {
      node["amount"].fail("only ammo, a medkit and a supply have an amount");
    }
    const int most = kind == ItemKind::medkit ? kMaxHitPoints : kMaxAmmo;
    level_.items[item.number] = {kind, small_number(node["amount"], 1, 1, most)};
  }

  void read_door(const JsonNode& node) {
    node.allow_only({"id", "at", "key", "open"});
    const Thing door = add_thing(node, Kind::door, read_bare_floor(node["at"]));
    level_.squares[door.at].door = door.bit();
    if (node["open"].boolean_or(false)) level_.open_doors |= door.bit();
    if (!node["key"].exists()) return;
    if ((level_.open_doors & door.bit()) != 0) node["open"].fail("a door with a key starts shut");
    const Thing* key = find_thing(node["key"], "a key", [&](const Thing& thing) {
      return thing.kind == Kind::item && level_.items[thing.number].kind == ItemKind::key;
    });
    if (key != nullptr) level_.door_keys[door.number] = key->bit();
  }

  Mask read_remote_doors(const JsonNode& list, std::size_t least) {
    Mask doors = 0;
    for (const JsonNode& node : list_of(list, least, kMaxThings)) {
      const Thing* door = find_thing(node, "a door with no key", [&](const Thing& thing) {
        return thing.kind == Kind::door && level_.door_keys[thing.number] == 0;
      });
      if (door == nullptr) continue;
      if ((doors & door->bit()) != 0) node.fail("this door is listed twice");
      doors |= door->bit();
    }
    level_.remote_doors |= doors;
    return doors;
  }

  void read_switch(const JsonNode& node) {
    node.allow_only({"at", "doors"});
    const Tile at = read_place(node["at"], "a wall", [](const Square& s) {
      return s.ground == Ground::wall && s.switched_doors == 0;
    });
    level_.squares[at].switched_doors = read_remote_doors(node["doors"], 1);
  }

  void read_trigger(const JsonNode& node) {
    node.allow_only({"id", "at", "doors", "alarm", "damage"});
    const Tile at = read_place(node["at"], "a walkable tile with no trigger",
                               [](const Square& s) { return s.soldiers_walk() && s.trigger == 0; });
    const Thing trigger = add_thing(node, Kind::trigger, at);
    level_.squares[at].trigger = trigger.bit();
    level_.triggers[trigger.number] = {read_remote_doors(node["doors"], 0),
                                       node["alarm"].boolean_or(false),
                                       small_number(node["damage"], 0, 0, kMaxHitPoints)};
  }

  void read_guard(const JsonNode& node) {
    node.allow_only({"id", "route", "facing", "hit_points", "sight", "hearing"});
    GuardPlan& plan = level_.guards[level_.guard_count++];
    for (const JsonNode& stop : list_of(node["route"], 1, kMaxRouteTiles)) {
      plan.route[plan.route_size++] = read_place(stop, "a tile where guards walk",
                                                 [](const Square& s) { return s.guards_walk(); });
    }
    const Tile home = plan.route[0];
    for (const Soldier& soldier : level_.squad) {
      if (soldier.at == home) node["route"].fail("the guard starts on a soldier's tile");
    }
    add_thing(node, Kind::guard, home);
    plan.start = {.at = home,
                  .goal = home,
                  .facing = read_facing(node["facing"]),
                  .mode = Mode::patrol,
                  .hit_points = small_number(node["hit_points"], 1, 1, kMaxHitPoints),
                  .leg = 0};
    plan.sight = small_number(node["sight"], 4, 0, kMaxSight);
    plan.hearing = small_number(node["hearing"], 6, 0, 2 * kMapSize);
  }

  void check_patrols(const std::vector<JsonNode>& guards) {
    for (std::size_t number = 0; number < guards.size(); ++number) {
      const GuardPlan& plan = level_.guards[number];
      for (std::size_t leg = 1; leg < plan.route_size; ++leg) {
        const Tile stop = plan.route[leg];
        if (stop != plan.route[0] && level_.link(plan.route[0], stop).guard_step == kNoStep) {
          guards[number]["route"].items()[leg].fail(
              "the guard cannot walk here from its first tile; doors and drops stop guards");
        }
      }
    }
  }

  Progress read_conditions(const JsonNode& list, std::size_t least) {
    Progress conditions = 0;
    for (const JsonNode& node : list_of(list, least, 64)) {
      const Thing* thing = find_thing(node, "a door, item, target, trigger or guard",
                                      [](const Thing& t) { return t.kind != Kind::objective; });
      if (thing != nullptr) conditions |= thing->progress();
    }
    return conditions;
  }

  void read_objective(const JsonNode& node) {
    node.allow_only({"id", "primary", "needs", "unless"});
    const Thing objective = add_thing(node, Kind::objective, {});
    if (node["primary"].boolean_or(false)) level_.primary_objectives |= objective.bit();
    level_.objectives.push_back(
        {read_conditions(node["needs"], 1), read_conditions(node["unless"], 0)});
  }

  const JsonDocument& document_;
  Level& level_;
};

std::optional<std::string_view> built_in_text(std::string_view name) {
  return find_embedded(tactics_maps(), cat("maps/", name, ".json"));
}

// An entry of a campaign: a map, or the name of a built-in one.
absl::Status read_entry(const JsonDocument& document, const JsonNode& entry, Level& level) {
  if (!entry.is(JsonNode::Kind::string)) {
    if (entry["version"].exists()) entry.format_version(kMapFormatVersion);
    MapReader(document, level).read(entry);
    return document.status();
  }
  const std::string name = entry.string();
  if (const std::optional<std::string_view> text = built_in_text(name)) {
    LOCKSTEP_ASSIGN(const JsonDocument built_in, JsonDocument::parse(*text, name));
    if (!built_in.root()["maps"].exists()) return read_entry(built_in, built_in.root(), level);
  }
  entry.fail(cat("expected a map or a built-in map's name, found ", excerpt(entry.json(), 70)));
  return document.status();
}

absl::Status read_campaign(const JsonDocument& document, std::vector<Level>& levels) {
  const JsonNode root = document.root();
  root.allow_only({"version", "about", "maps"});
  (void)root["about"].string_or("");
  for (const JsonNode& entry : list_of(root["maps"], 2, kMaxCampaignMaps)) {
    Level level;
    LOCKSTEP_TRY(read_entry(document, entry, level));
    for (const Level& earlier : levels) {
      if (earlier.name == level.name) entry.fail(cat("two maps are named ", level.name));
      if (earlier.squad.size() > level.squad.size()) {
        entry.fail(cat("this map has fewer soldiers than ", earlier.name, " before it"));
      }
    }
    levels.push_back(std::move(level));
  }
  return document.status();
}

absl::Status read_scenario(const Scenario& scenario, std::vector<Level>& levels) {
  const auto text = scenario.text ? scenario.text : built_in_text(scenario.name);
  if (!text) return bad_input("a scenario is a built-in map, campaign, or a .json file");
  LOCKSTEP_ASSIGN(const JsonDocument document,
                  JsonDocument::parse(*text, std::string(scenario.name)));
  document.root().format_version(kMapFormatVersion);
  if (document.root()["maps"].exists()) return read_campaign(document, levels);
  return read_entry(document, document.root(), levels.emplace_back());
}

}  // namespace

std::vector<Level> load_levels(const Scenario& scenario, std::string& error) {
  std::vector<Level> levels;
  const absl::Status status = read_scenario(scenario, levels);
  if (status.ok()) return levels;
  error = message_of(status);
  return {};
}

}  // namespace lockstep::tactics
