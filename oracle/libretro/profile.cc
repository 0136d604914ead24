#include "oracle/libretro/profile.h"

#include <array>

#include "base/json_document.h"
#include "base/os/file.h"

namespace lockstep {
namespace {

constexpr std::int64_t kLibretroProfileVersion = 1;
constexpr std::string_view kEightButtons = "a b select start up down left right";
constexpr std::string_view kTwelveButtons = "a b select start up down left right l r x y";

constexpr std::array<ConsoleSystem, 10> kSystems = {{
    {"other", kTwelveButtons, "<u4"},
    {"nes", kEightButtons, "<u2", 0, 0x6000},
    {"gb", kEightButtons, "<u2", 0xC000},
    {"gba", "a b select start up down left right l r", "<u4", 0x03000000},
    {"snes", kTwelveButtons, "<u3", 0x7E0000},
    {"atari2600", "b select start up down left right", "<u2", 0x80},
    {"sms", "a b start up down left right", "<u2", 0xC000},
    {"gamegear", "a b start up down left right", "<u2", 0xC000},
    {"pce", kEightButtons, "<u2", 0xF80000},
    {"genesis", kTwelveButtons, ">u4", 0xFF0000, 0, true},
}};

ConsoleSystem read_system(const JsonNode& node) {
  std::vector<std::string> names;
  names.reserve(kSystems.size());
  for (const ConsoleSystem& system : kSystems) names.emplace_back(system.name);
  return kSystems[node.choice(names)];
}

TickRule read_tick_rule(const JsonNode& node, const ValueMap& map) {
  using Kind = TickRule::Kind;
  TickRule rule;
  if (!node.exists()) return rule;
  node.allow_only({"frames", "changes", "when", "ready", "overwrites", "look_ahead", "max_lag"});
  int given = 0;
  const auto has = [&](std::string_view key, Kind kind) {
    if (!node[key].exists()) return false;
    rule.kind = kind;
    ++given;
    return true;
  };
  if (has("frames", Kind::frames)) rule.frames = node["frames"].integer(1, 600);
  if (has("changes", Kind::changes)) rule.value = map.read_scalar(node["changes"]);
  if (has("when", Kind::when)) rule.condition = map.read_condition(node["when"]);
  if (has("ready", Kind::ready)) rule.condition = map.read_condition(node["ready"]);
  if (has("overwrites", Kind::overwrites)) {
    rule.value = Scalar(Address::read(node["overwrites"], map.context()), NumberType());
    if (!rule.value.address().fixed()) node["overwrites"].fail("must be a fixed address");
  }
  if (given != 1) node.fail("needs exactly one of frames, changes, when, ready and overwrites");
  if (node["look_ahead"].exists() && rule.kind != Kind::changes && rule.kind != Kind::when) {
    node["look_ahead"].fail(R"(goes only with "changes" or "when")");
  }
  rule.looks_ahead = node["look_ahead"].boolean_or(rule.kind == Kind::overwrites);
  rule.max_lag = node["max_lag"].integer_or(rule.max_lag, rule.frames, Press::kMaxHold);
  return rule;
}

StartStep read_start_step(const JsonNode& node, const LibretroProfile& profile) {
  StartStep step;
  step.place = node.place();
  if (node["write"].exists()) {
    node.allow_only({"write", "value"});
    step.target = profile.map.read_scalar(node["write"]);
    if (node["value"].json() != "\"seed\"") step.value = read_number(node["value"]);
    return step;
  }
  node.allow_only({"buttons", "frames", "until", "write"});
  step.input = profile.pads.read_buttons(node["buttons"]);
  if (node["until"].exists()) step.until = profile.map.read_condition(node["until"]);
  step.frames = node["frames"].integer_or(step.until ? 3600 : 1, 1, Press::kMaxHold);
  return step;
}

void read_scenarios(const JsonNode& root, LibretroProfile& profile) {
  const JsonNode node = root["scenarios"];
  for (const JsonNode& member : node.members_from(root["default_scenario"])) {
    member.allow_only({"state", "start", "wait"});
    LibretroScenario scenario{.name = member.key(), .waits = member["wait"].boolean_or(true)};
    if (scenario.name.empty() || scenario.name.ends_with(".json")) {
      member.fail("a scenario's name cannot be empty or end in .json");
    }
    if (member["state"].exists()) {
      scenario.state_path = path_in(folder_of(profile.path), member["state"].string());
    }
    for (const JsonNode& step : member["start"].items()) {
      scenario.start.push_back(read_start_step(step, profile));
    }
    profile.scenarios.push_back(std::move(scenario));
  }
  if (!profile.scenarios.empty()) return;
  if (node.exists()) node.fail("is empty");
  profile.scenarios.push_back({.name = "power-on"});
}

void read_system_files(const JsonNode& node, LibretroProfile& profile) {
  for (const JsonNode& file : node.members()) {
    const std::string& name = file.key();
    if (name.empty() || name.starts_with('/') || name.find("..") != std::string::npos) {
      file.fail("must be a name within the core's system folder");
    }
    profile.system_files[name] = MediaRule::read(file, folder_of(profile.path));
  }
}

}  // namespace

absl::StatusOr<LibretroProfile> LibretroProfile::load(const std::string& path) {
  LOCKSTEP_ASSIGN(const JsonDocument document, JsonDocument::load(path));
  const JsonNode root = document.root();
  root.format_version(kLibretroProfileVersion);
  LibretroProfile profile;
  profile.path = path;
  profile.core = root["core"].string();
  profile.core_place = root["core"].place();
  profile.system = read_system(root["system"]);
  profile.map = ValueMap::read(
      root, folder_of(path), {.pointer = *NumberType::parse(profile.system.pointer)},
      {"version", "comment", "game", "build", "core", "system", "media", "system_files", "options",
       "pads", "buttons", "tick", "scenarios", "default_scenario"});
  profile.game = root["game"].string_or("");
  profile.build = root["build"].string_or("");
  profile.media = MediaRule::read(root["media"].required(), folder_of(path));
  read_system_files(root["system_files"], profile);
  for (const JsonNode& option : root["options"].members()) {
    profile.options[option.key()] = {option.string(), option.place()};
  }
  profile.pads = Pads::read(root, profile.system.buttons);
  profile.tick = read_tick_rule(root["tick"], profile.map);
  read_scenarios(root, profile);
  LOCKSTEP_TRY(document.status());
  return profile;
}

const LibretroScenario* LibretroProfile::scenario(const std::string& name) const {
  for (const LibretroScenario& candidate : scenarios) {
    if (name.empty() || candidate.name == name) return &candidate;
  }
  return nullptr;
}

}  // namespace lockstep
