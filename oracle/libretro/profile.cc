#include "oracle/libretro/profile.h"

#include "base/json_document.h"
#include "base/os/file.h"

namespace lockstep {
namespace {

constexpr std::int64_t kLibretroProfileVersion = 2;

ConsoleSystem read_system(const JsonNode& node) {
  std::vector<std::string> names;
  for (const ConsoleSystem& system : ConsoleSystem::all()) names.emplace_back(system.name);
  return ConsoleSystem::all()[node.choice(names)];
}

MapContext context_of_console(const ConsoleSystem& system) {
  return {.pointer = *NumberType::parse(system.pointer),
          .system = std::string(system.name == "other" ? "" : system.name),
          .bank_shift = system.bank_shift};
}

TickRule read_tick_rule(const JsonNode& node, const ValueMap& map) {
  using Kind = TickRule::Kind;
  TickRule rule;
  if (!node.exists()) return rule;
  node.allow_only(
      {"frames", "changes", "when", "ready", "overwrites", "pad_read", "look_ahead", "max_lag"});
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
  if (has("pad_read", Kind::pad_read) && !node["pad_read"].boolean()) {
    node["pad_read"].fail("can only be true");
  }
  if (given != 1) {
    node.fail("needs exactly one of frames, changes, when, ready, overwrites and pad_read");
  }
  if (node["look_ahead"].exists() && rule.kind != Kind::changes && rule.kind != Kind::when &&
      rule.kind != Kind::pad_read) {
    node["look_ahead"].fail(R"(goes only with "changes", "when" or "pad_read")");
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
  node.allow_only({"buttons", "axes", "keys", "frames", "until", "write"});
  step.input = profile.pads.read_input(node);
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

std::map<std::string, MediaRule> read_named_files(const JsonNode& node, const std::string& folder) {
  std::map<std::string, MediaRule> files;
  for (const JsonNode& file : node.members()) {
    const std::string& name = file.key();
    if (name.empty() || name.starts_with('/') || name.find("..") != std::string::npos) {
      file.fail("must be a name within the core's folder");
    }
    files[name] = MediaRule::read(file, folder);
  }
  return files;
}

MappedMemory read_mapped_memory(const JsonNode& node) {
  const auto number = [](const JsonNode& given, WideInteger low) -> std::uint64_t {
    const WideInteger value = read_number(given);
    if (value >= low && value <= UINT32_MAX) return static_cast<std::uint64_t>(value);
    given.fail("is out of range");
    return 1;
  };
  MappedMemory mapped{.address = number(node["address"], 0), .place = node.place()};
  if (node["space"].exists()) {
    node.allow_only({"address", "space"});
    mapped.space = node["space"].string();
    if (mapped.space.empty()) node["space"].fail("expected the name of an address space");
    return mapped;
  }
  node.allow_only({"address", "size", "after", "skip", "space"});
  mapped.tag = node["after"].string_or("");
  mapped.skip = node["skip"].exists() ? number(node["skip"], 0) : 0;
  mapped.size = number(node["size"], 1);
  return mapped;
}

}  // namespace

absl::StatusOr<LibretroProfile> LibretroProfile::load(const std::string& path) {
  LOCKSTEP_ASSIGN(const JsonDocument document, JsonDocument::load(path));
  const JsonNode root = document.root();
  LibretroProfile profile;
  profile.version = root.format_version(kLibretroProfileVersion);
  profile.path = path;
  profile.core = root["core"].string();
  profile.core_place = root["core"].place();
  profile.system = read_system(root["system"]);
  profile.map =
      ValueMap::read(root, context_of_console(profile.system),
                     {"version", "comment", "game", "build", "core", "system", "media",
                      "media_files", "system_files", "options", "memory", "devices", "pads",
                      "buttons", "axes", "keyboard", "tick", "scenarios", "default_scenario"});
  profile.game = root["game"].string_or("");
  profile.build = root["build"].string_or("");
  profile.media = MediaRule::read(root["media"].required(), folder_of(path));
  profile.media_files = read_named_files(root["media_files"], folder_of(path));
  profile.system_files = read_named_files(root["system_files"], folder_of(path));
  for (const JsonNode& item : root["memory"].items()) {
    profile.memory.push_back(read_mapped_memory(item));
  }
  for (const JsonNode& option : root["options"].members()) {
    profile.options[option.key()] = {option.string(), option.place()};
  }
  const bool has_console_names = profile.version >= 2 || profile.system.name != "genesis";
  profile.pads = Pads::read(root, profile.system, has_console_names);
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
