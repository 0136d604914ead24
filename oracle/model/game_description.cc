#include "oracle/model/game_description.h"

#include <algorithm>
#include <set>

#include "base/cat.h"
#include "base/json_document.h"
#include "base/text.h"
#include "oracle/protocol/decode.h"

namespace lockstep {
namespace {

constexpr std::size_t kMaxSetNames = 32;
constexpr std::size_t kMaxCommands = 64;
constexpr std::int32_t kDefaultMaxHold = 1'000'000;

void require_unique(const JsonNode& list, const std::vector<std::string>& names) {
  std::set<std::string> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) list.fail(cat("'", excerpt(name, 60), "' is listed twice"));
  }
}

std::int32_t read_default(const JsonNode& node, const Parameter& parameter) {
  using enum Parameter::Type;
  if (parameter.type == boolean) return node.boolean() ? 1 : 0;
  if (parameter.type == choice) return static_cast<std::int32_t>(node.choice(parameter.names));
  if (parameter.type != set) {
    return static_cast<std::int32_t>(node.integer(parameter.low, parameter.high));
  }
  std::uint32_t bits = 0;
  for (const JsonNode& item : node.items())
    bits |= 1U << item.choice(parameter.names) % kMaxSetNames;
  return static_cast<std::int32_t>(bits);
}

Parameter read_parameter(const JsonNode& node) {
  using enum Parameter::Type;
  node.allow_only({"name", "type", "of", "min", "max", "default"});
  Parameter parameter;
  parameter.name = node["name"].string();
  if (node["type"].exists()) {
    parameter.type = static_cast<Parameter::Type>(
        node["type"].choice({"integer", "boolean", "choice", "set", "hold"}));
  }
  if (parameter.type == choice || parameter.type == set) {
    parameter.names = node["of"].required().strings();
    require_unique(node["of"], parameter.names);
  }
  if (parameter.type == set && parameter.names.size() > kMaxSetNames) {
    node["of"].fail(cat("a set has at most ", kMaxSetNames, " names"));
  }
  const bool is_hold = parameter.type == hold;
  const std::int64_t lowest = is_hold ? 1 : INT32_MIN;
  parameter.low = static_cast<std::int32_t>(node["min"].integer_or(lowest, lowest, INT32_MAX));
  parameter.high = static_cast<std::int32_t>(
      node["max"].integer_or(is_hold ? kDefaultMaxHold : INT32_MAX, parameter.low, INT32_MAX));
  if (is_hold) parameter.fallback = 1;
  if (node["default"].exists()) parameter.fallback = read_default(node["default"], parameter);
  return parameter;
}

Signature read_signature(const JsonNode& node, std::string_view parameters_key) {
  node.allow_only({"name", parameters_key});
  Signature signature{node["name"].string(), {}};
  if (signature.name.empty()) node["name"].fail("a name cannot be empty");
  const bool is_event = parameters_key == "fields";
  std::vector<std::string> names(is_event ? 1 : 0, "type");
  std::size_t slots = 0;
  for (const JsonNode& item : node[parameters_key].items()) {
    Parameter& parameter = signature.parameters.emplace_back(read_parameter(item));
    names.push_back(parameter.name);
    if (parameter.type != Parameter::Type::hold) {
      parameter.slot = slots++;
    } else if (is_event) {
      item.fail("an event has no hold");
    }
    if (slots > LOCKSTEP_MAX_ARGUMENTS) item.fail(cat("at most ", LOCKSTEP_MAX_ARGUMENTS, " fit"));
  }
  require_unique(node[parameters_key], names);
  std::sort(signature.parameters.begin(), signature.parameters.end(),
            [](const Parameter& a, const Parameter& b) { return a.name < b.name; });
  return signature;
}

std::vector<Signature> read_signatures(const JsonNode& list, std::string_view parameters_key) {
  std::vector<Signature> signatures;
  std::vector<std::string> names;
  for (const JsonNode& item : list.items()) {
    names.push_back(signatures.emplace_back(read_signature(item, parameters_key)).name);
  }
  require_unique(list, names);
  return signatures;
}

void read_scenario_keys(const JsonNode& root, GameDescription& game) {
  decode_scenario_info(root, game.info);
  require_unique(root["content"], game.info.content);
  require_unique(root["invariants"], game.info.invariants);
  game.refinements = static_cast<int>(root["refinements"].integer_or(game.refinements, 0, 64));
  if (root["commands"].exists()) game.commands = read_signatures(root["commands"], "args");
  if (root["events"].exists()) game.events = read_signatures(root["events"], "fields");
  if (game.commands.empty() || game.commands.size() > kMaxCommands) {
    root["commands"].fail(cat("a game has from 1 to ", kMaxCommands, " commands"));
  }
}

}  // namespace

absl::StatusOr<GameDescription> GameDescription::parse(std::string_view json,
                                                       const std::string& name) {
  LOCKSTEP_ASSIGN(const JsonDocument document, JsonDocument::parse(json, name));
  const JsonNode root = document.root();
  root.allow_only({"game", "build", "scenarios", "scenario_files", "media", "commands", "events",
                   "hidden", "unkeyed", "constants", "refinements", "content", "objectives",
                   "stages", "invariants", "has_goal", "picture"});
  GameDescription game;
  game.game = root["game"].string();
  game.build = root["build"].string_or("1");
  game.scenarios = root["scenarios"].strings();
  if (const JsonNode files = root["scenario_files"]; files.is(JsonNode::Kind::array)) {
    game.scenario_file_patterns = files.strings();
  } else {
    game.takes_scenario_files = files.boolean_or(false);
  }
  if (root["media"].exists()) game.media = MediaRule::read(root["media"], ".");
  game.hidden = decode_pointers(root["hidden"]);
  game.unkeyed = decode_pointers(root["unkeyed"]);
  for (const JsonNode& constant : root["constants"].members()) {
    game.constants.push_back({constant.key(), constant.json()});
  }
  read_scenario_keys(root, game);
  LOCKSTEP_TRY(document.status());
  return game;
}

absl::Status GameDescription::apply_scenario(std::string_view json, const std::string& name) {
  LOCKSTEP_ASSIGN(const JsonDocument document, JsonDocument::parse(json, name));
  document.root().allow_only({"commands", "events", "refinements", "content", "objectives",
                              "stages", "invariants", "has_goal", "picture"});
  read_scenario_keys(document.root(), *this);
  return document.status();
}

}  // namespace lockstep
