#include "games/tactics/picture.h"

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include "base/cat.h"
#include "base/json_writer.h"

namespace lockstep::tactics {
namespace {

constexpr int kCell = 28;
constexpr std::string_view kGroundColors = R"({"#":"#3b4252",".":"#e5e9f0","o":"#c3d3e8",
  "E":"#a3d9a5","=":"#b08d57","~":"#5e81ac","^":"#d9c2e0",">":"#d9c2e0","v":"#d9c2e0",
  "<":"#d9c2e0","S":"#d08770"})";
constexpr std::string_view kAngles = R"({"north":0,"east":90,"south":180,"west":270})";

class Painter {
 public:
  explicit Painter(std::span<const Level> levels) : levels_(levels) {
    for (const Level& level : levels) {
      left_ = std::min<int>(left_, level.origin.x);
      top_ = std::min<int>(top_, level.origin.y);
      bottom_ = std::max(bottom_, level.origin.y + static_cast<int>(level.rows.size()));
      for (const std::string& row : level.rows) {
        right_ = std::max(right_, level.origin.x + static_cast<int>(row.size()));
      }
    }
  }

  std::string paint() {
    json_.begin_object().field("width", width()).field("height", (bottom_ - top_ + 1) * kCell);
    json_.field("background", "#20242c").key("layers").begin_array();
    for (std::size_t map = 0; map < levels_.size(); ++map) {
      paint_ground(map);
      for (const Thing& thing : levels_[map].things) paint_thing(map, thing);
    }
    paint_guards();
    paint_squad();
    paint_projectiles();
    paint_ammo();
    return json_.end_array().end_object().take();
  }

 private:
  [[nodiscard]] int width() const { return std::max(right_ - left_, 4) * kCell; }

  // Opens a layer that is centred on the tile at `pointer`.
  JsonWriter& begin_at(std::string_view shape, std::string_view pointer) {
    json_.begin_object().field("shape", shape);
    json_.key("x").begin_object().field("path", cat(pointer, "/x")).field("multiply", kCell);
    json_.field("add", kCell / 2 - left_ * kCell).end_object();
    json_.key("y").begin_object().field("path", cat(pointer, "/y")).field("multiply", kCell);
    return json_.field("add", kCell / 2 - top_ * kCell).end_object();
  }

  void paint_ground(std::size_t map) {
    const Level& level = levels_[map];
    std::vector<std::string> rows = level.rows;
    for (int y = 0; y < static_cast<int>(rows.size()); ++y) {
      for (int x = 0; x < static_cast<int>(rows[y].size()); ++x) {
        const Square& square = level.square(grid::tile_at(level.origin.x + x, level.origin.y + y));
        if (square.switched_doors != 0) rows[y][x] = 'S';
      }
    }
    json_.begin_object().field("tiles", rows).field("cell", kCell).key("colors").raw(kGroundColors);
    json_.field("x", (level.origin.x - left_) * kCell).field("y", (level.origin.y - top_) * kCell);
    json_.key("when").raw(cat(R"({"path":"/map","equals":)", map, "}")).end_object();
  }

  void paint_thing(std::size_t map, const Thing& thing) {
    if (thing.kind == Kind::guard || thing.kind == Kind::objective) return;
    constexpr int kInsets[] = {1, 8, 4, 11};
    constexpr std::string_view kColors[] = {"#8a5a2b", "#e0a800", "#8e44ad", "#bf616a"};
    const auto kind = static_cast<std::size_t>(thing.kind);
    begin_square(map, thing.at, kInsets[kind]).field("color", kColors[kind]).end_object();
    // What is done fades.
    begin_square(map, thing.at, kInsets[kind]).field("color", "#d3d7de").key("when");
    json_.raw(cat(R"({"path":"/)", kKindNames[kind], R"(s","bit":)", thing.number, "}"));
    json_.end_object();
  }

  // A layer has only one `when`, so the things of other maps are slid out of the picture instead.
  JsonWriter& begin_square(std::size_t map, Tile at, int inset) {
    json_.begin_object().field("shape", "rect").key("x").begin_object().field("path", "/map");
    json_.field("multiply", -width());
    json_.field("add", static_cast<int>(map) * width() + (at.x - left_) * kCell + inset);
    json_.end_object().field("y", (at.y - top_) * kCell + inset);
    return json_.field("width", kCell - 2 * inset).field("height", kCell - 2 * inset);
  }

  void paint_guards() {
    constexpr std::string_view kStanding = R"({"path":"/mode","not":"down"})";
    begin_at("line", "/at").field("each", "/guards").key("when").raw(kStanding);
    end_facing_line();
    begin_at("circle", "/at")
        .field("each", "/guards")
        .field("radius", 9)
        .key("when")
        .raw(kStanding);
    json_.key("color").raw(R"({"path":"/mode",
      "map":{"patrol":"#e08e45","chase":"#d62828","reload":"#8f1d1d"}})");
    json_.end_object();
  }

  void paint_squad() {
    for (std::size_t number = 0; number < levels_.back().squad.size(); ++number) {
      begin_at("line", cat("/squad/", number, "/at")).key("when");
      json_.raw(cat(R"({"path":"/selected","equals":)", number, "}"));
      end_facing_line();
    }
    begin_at("circle", "/at").field("each", "/squad").field("radius", 9).key("color");
    json_.raw(R"({"path":"/hit_points",
      "map":{"0":"#555555","1":"#8fc1f0","2":"#4a90e2","3":"#1450a8"}})");
    json_.end_object();
  }

  void end_facing_line() {
    json_.key("angle").raw(cat(R"({"path":"/facing","map":)", kAngles, "}"));
    json_.field("length", 2 * kCell / 3).field("color", "#111111").end_object();
  }

  void paint_projectiles() {
    begin_at("circle", "/at").field("each", "/projectiles").field("radius", 3);
    json_.key("when").raw(R"({"path":"/hostile","in":[true,false]})");
    json_.field("color", "#111111").end_object();
  }

  void paint_ammo() {
    json_.begin_object().field("shape", "rect").field("x", 4).field("height", kCell / 3);
    json_.field("y", (bottom_ - top_) * kCell + kCell / 3).field("color", "#e0a800");
    json_.key("width").raw(R"({"path":"/ammo","multiply":14})").end_object();
  }

  std::span<const Level> levels_;
  int left_ = kMapSize;
  int top_ = kMapSize;
  int right_ = 0;
  int bottom_ = 0;
  JsonWriter json_;
};

}  // namespace

std::string picture_of(std::span<const Level> levels) { return Painter(levels).paint(); }

}  // namespace lockstep::tactics
