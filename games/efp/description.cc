#include <vector>

#include "base/cat.h"
#include "base/json_writer.h"
#include "games/efp/importer.h"
#include "games/efp/rules.h"

namespace lockstep::efp {
namespace {

constexpr std::string_view kMedia = R"({
  "sha256": ["20567889a92934710f535ad9e92c5c42637202fce423c29c2e92e49defbc64f5",
             "6ee51862126ac0099bbeab7915ca09629c6f19dc0dace2fc7589c86dbcfe60df"],
  "places": ["/usr/share/nes/efp.nes", "/usr/share/nes/efpbw.nes"]})";

constexpr std::string_view kCommands = R"([{"name": "press", "args": [
  {"name": "buttons", "type": "set",
   "of": ["a", "b", "select", "start", "up", "down", "left", "right"]},
  {"name": "ticks", "type": "hold"}]}])";

constexpr std::string_view kMovingLayers = R"(
  {"shape": "rect", "x": {"path": "/paddle/x"}, "y": {"path": "/paddle/y"},
   "width": 8, "height": 32, "color": "#9ad0ff"},
  {"shape": "circle", "x": {"path": "/ball/x", "divide": 128, "add": 4},
   "y": {"path": "/ball/y", "divide": 128, "add": 4}, "radius": 4, "color": "#ffd84d"})";

void write_campaign(JsonWriter& json) {
  std::vector<std::string> goals;
  for (int lap = 1; lap <= kCampaignLaps; ++lap) {
    for (int level = 1; level <= kLevels; ++level) {
      goals.push_back(cat("lap", lap, "-level", level < 10 ? "0" : "", level));
    }
  }
  json.field("content", goals).key("stages").begin_array();
  for (const std::string& goal : goals) {
    json.begin_object().field("name", goal).field("goal", goal).end_object();
  }
  json.end_array();
}

std::string game_description() {
  JsonWriter json;
  json.begin_object().field("game", "efp").field("build", "1");
  json.key("scenarios").begin_array().value("power-on").value(kEscapeWinsScenario).end_array();
  json.key("media").raw(kMedia);
  json.key("commands").raw(kCommands);
  write_campaign(json);
  json.key("invariants").raw(R"(["ball-on-screen", "sideways-speed-limit"])");
  json.field("refinements", kRefinements.size()).key("constants").begin_object();
  json.field("speed_limit", kSpeedLimit).field("units_per_pixel", kUnitsPerPixel);
  json.field("cell_pixels", kCellPixels).field("levels", kLevels);
  json.field("wall_probe_pixels", kWallProbePixels);
  json.field("paddle_probe_pixels", kPaddleProbePixels);
  json.field("paddle_rest_from", kPaddleRestFrom).field("paddle_rest_to", kPaddleRestTo);
  return json.end_object().end_object().take();
}

void write_wall_layer(const WallGrid& walls, int level, JsonWriter& json) {
  json.begin_object().key("tiles").begin_array();
  for (int row = 0; row < kGridSide; ++row) json.value(row_text(walls, row));
  json.end_array().field("cell", kCellPixels).field("x", 0).field("y", 0);
  json.key("colors").raw(R"({"#": "#e8e8e8", "R": "#d8402c"})");
  json.key("when").begin_object().field("path", "/level").field("equals", level);
  json.end_object().end_object();
}

}  // namespace

const std::string EscapeFromPong::kDescription = game_description();

std::string EscapeFromPong::describe() const {
  JsonWriter json;
  json.begin_object().key("picture").begin_object().field("width", 256).field("height", 240);
  json.field("background", "#000000").key("layers").begin_array();
  for (int level = 1; level <= kLevels; ++level) {
    write_wall_layer(world_.levels[level - 1].walls, level, json);
  }
  return json.raw(kMovingLayers).end_array().end_object().end_object().take();
}

}  // namespace lockstep::efp
