#include "base/cat.h"
#include "base/json_writer.h"
#include "games/kgr/rules.h"

namespace lockstep::kgr {
namespace {

constexpr std::string_view kMedia = R"({
  "files": ["game_*.txt", "rec_*.txt", "sol_*.txt"],
  "sha256": ["b5add6b076139e7816b0a646c7459b5c531940f1ec8ac3a3a89b47d4ae1ddd31"],
  "places": ["/usr/share/kgoldrunner/system"]})";

constexpr std::string_view kPlay = R"([{"name": "play", "args": [
  {"name": "dir", "type": "choice", "of": ["stand", "right", "left", "up", "down"],
   "default": "stand"},
  {"name": "dig", "type": "choice", "of": ["none", "right", "left"], "default": "none"},
  {"name": "ticks", "type": "hold"}]}])";

constexpr std::string_view kWait =
    R"([{"name": "wait", "args": [{"name": "ticks", "type": "hold"}]}])";

constexpr std::string_view kEvents =
    R"([{"name": "draw", "fields": [{"name": "range"}, {"name": "value"}]}])";

constexpr std::string_view kPicture = R"({
  "width": 120, "height": 88, "background": "#10141c", "layers": [
  {"tiles": {"path": "/cells"}, "cell": 4, "x": 4, "y": 4,
   "colors": {"M": "#a5482d", "X": "#777b84", "F": "#6b3526", "H": "#3f8f5a", "T": "#35516b",
              "N": "#ffd84d", "O": "#2b1a16", "U": "#2b1a16"}},
  {"shape": "circle", "each": "/enemies", "x": {"path": "/x", "add": 2},
   "y": {"path": "/y", "add": 2}, "radius": 2,
   "color": {"path": "/gold", "map": {"false": "#5ab0ff", "true": "#c9a0ff"}}},
  {"shape": "circle", "x": {"path": "/hero/x", "add": 2}, "y": {"path": "/hero/y", "add": 2},
   "radius": 2, "color": "#ffffff"}]})";

void write_times(const Times& times, JsonWriter& json) {
  json.begin_array().value(times.hero_run).value(times.hero_fall).value(times.enemy_run);
  json.value(times.enemy_fall).value(times.enemy_trapped).value(times.hole_cycles).end_array();
}

void write_constants(JsonWriter& json) {
  json.begin_object().field("points_per_cell", kPointsPerCell);
  json.field("hole_cycle_time", kHoleCycleTime).field("closed_cycles", kClosedCycles);
  json.field("gold_score", kGoldScore).field("enemy_score", kEnemyScore);
  json.field("hero_start_timer", kHeroStartTimer).field("enemy_start_timer", kEnemyStartTimer);
  json.field("rebirth_timer", kRebirthTimer).field("rebirth_row", kRebirthRow);
  json.field("rebirth_tries", kRebirthTries).field("gold_draw_range", kGoldDrawRange);
  json.field("take_gold_from", kTakeGoldFrom).field("drop_gold_from", kDropGoldFrom);
  json.field("extra_hole_cycles", kExtraHoleCycles);
  write_times(kKGoldrunnerTimes, json.key("kgoldrunner_times"));
  for (std::size_t enemies = 0; enemies < kTraditionalTimes.size(); ++enemies) {
    write_times(kTraditionalTimes[enemies], json.key(cat("traditional_times_", enemies)));
  }
  json.end_object();
}

std::string game_description() {
  JsonWriter json;
  json.begin_object().field("game", "kgr").field("build", "1");
  json.key("media").raw(kMedia).key("scenario_files").raw(R"(["*.txt"])");
  json.key("commands").raw(kPlay).key("events").raw(kEvents).key("picture").raw(kPicture);
  write_constants(json.key("constants"));
  return json.end_object().take();
}

}  // namespace

const std::string KGoldrunner::kDescription = game_description();

std::string KGoldrunner::describe() const {
  return cat(R"({"commands":)", level_.recording ? kWait : kPlay, "}");
}

}  // namespace lockstep::kgr
