// A game whose levels come from a folder of packs or from files, with much spare capacity.
// A player drops stones: of either colour for the first six, and then white ones up to `depth`.
#include "sim/export_game.h"
#include "sim/json_view.h"
#include "sim/toolkit/fixed_string.h"
#include "sim/toolkit/fixed_vector.h"
#include "sim/toolkit/optional.h"
#include "sim/toolkit/pool.h"
#include "sim/toolkit/variant.h"

#ifndef MEDIA
#define MEDIA "{}"
#endif

using namespace lockstep;

struct Stone {
  std::uint64_t height;
  std::optional<std::uint8_t> colour;
};

struct Caves {
  struct State {
    FixedVector<Stone, 2000> stones;
    Pool<std::variant<std::uint8_t, FixedString<40>>, 16> notes;
    FixedVector<std::uint32_t, 500> log;
    static constexpr std::string_view kUnkeyed[] = {"log"};
  };
  static constexpr std::string_view kDescription = R"({"game": "caves",
    "media": )" MEDIA R"(, "scenario_files": ["*.lvl", "*.bin", "*.json"],
    "commands": [{"name": "drop", "args": [{"name": "black", "type": "boolean"}]}]})";

  static std::vector<std::string> list_scenarios(const Scenario& scenario, std::string&) {
    std::vector<std::string> names;
    for (const lockstep_media_file& file : scenario.files) {
      for (const JsonView level : pack(scenario, file.path).members()) {
        names.push_back(std::string(file.path) + ":" + std::string(level.key()));
      }
    }
    return names;
  }

  static std::optional<Caves> load(const Scenario& scenario, std::string& error) {
    if (scenario.name.ends_with(".bin")) return Caves{scenario.bytes[1]};
    if (scenario.name.ends_with(".lvl")) {
      if (scenario.text && scenario.text->starts_with("depth\n")) {
        return Caves{std::stoul(std::string(scenario.text->substr(6)))};
      }
      error = "expected the word depth";
      return std::nullopt;
    }
    const std::size_t colon = scenario.name.find(':');
    const JsonView level =
        scenario.text
            ? JsonView::of(scenario)
            : pack(scenario, scenario.name.substr(0, colon))[scenario.name.substr(colon + 1)];
    level.allow_only({"depth", "rules"});
    return Caves{level["depth"].integer<std::uint8_t>(1),
                 level["rules"].exists() && level["rules"].choice({"fair", "endless"}) == 1};
  }

  static JsonView pack(const Scenario& scenario, std::string_view path) {
    return JsonView::parse(scenario, scenario.file(path).value_or(""), path);
  }

  State reset(std::uint64_t) const { return {}; }
  GameStatus status(const State& state) const {
    return state.stones.size() == depth && !has_no_win ? GameStatus::won : GameStatus::running;
  }
  void legal(const State& state, ActionList& actions) const {
    if (state.stones.size() < depth) actions.add(0, false);
    if (state.stones.size() < std::min<std::size_t>(depth, 6)) actions.add(0, true);
  }
  void apply_action(State& state, const Action& action, Events&) const {
    Stone& stone = state.stones.push_back({state.stones.size(), {}});
    if (action.args[0] != 0) stone.colour = 1;
    state.log.push_back(7);
    if (state.stones.size() == 2) state.notes.put(9, FixedString<40>("two"));
    if (state.stones.size() == 3) state.notes.add(std::uint8_t{3});
  }

  std::size_t depth = 0;
  bool has_no_win = false;
};

LOCKSTEP_EXPORT_GAME(Caves)
