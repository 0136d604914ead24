#include "oracle/memory/value_map.h"

#include <algorithm>

#include "base/cat.h"
#include "base/json_document.h"
#include "base/json_text.h"
#include "base/os/file.h"
#include "base/text.h"
#include "canonical/canonical_json.h"
#include "oracle/memory/symbol_table.h"

namespace lockstep {
namespace {

void refuse_unknown_keys(const JsonNode& profile, const std::vector<std::string_view>& own_keys) {
  std::vector<std::string> known(own_keys.begin(), own_keys.end());
  known.insert(known.end(),
               {"pointer", "symbols", "values", "stable_retro", "won", "lost", "content",
                "objectives", "stages", "invariants", "unkeyed", "whole_state", "picture"});
  for (const JsonNode& member : profile.members()) {
    if (std::find(known.begin(), known.end(), member.key()) != known.end()) continue;
    member.fail(cat("unknown key", suggestion(member.key(), known)));
  }
}

// The state hash leaves these out, so a value of that name would never be compared.
void refuse_volatile_name(const JsonNode& member) {
  for (const char* name : {"render_time_ms", "wall_clock", "window_handle"}) {
    if (member.key() == name) member.fail("this name is kept for a volatile field");
  }
}

}  // namespace

ValueMap ValueMap::read(const JsonNode& profile, MapContext context,
                        const std::vector<std::string_view>& own_keys) {
  refuse_unknown_keys(profile, own_keys);
  ValueMap map;
  map.context_ = std::move(context);
  map.context_.read(profile);
  map.values_ = ValueTree::read_group(profile["values"], map.context_);
  for (const JsonNode& member : profile["values"].members()) refuse_volatile_name(member);
  if (profile["stable_retro"].exists()) map.import_stable_retro(profile["stable_retro"]);
  for (const auto& [name, watch] : map.context_.files->watches()) map.values_.add_new(name, watch);
  map.read_goals(profile);
  for (const JsonNode& pointer : profile["unkeyed"].items()) {
    map.unkeyed_.push_back(pointer.string());
    if (pointer.string().empty() || !map.values_.has(pointer.string())) {
      pointer.fail("is not the JSON Pointer of any value");
    }
  }
  map.whole_state_ = profile["whole_state"].boolean_or(false);
  if (const JsonNode picture = profile["picture"]; !picture.members().empty()) {
    const absl::StatusOr<std::string> json = canonical_json(picture.json(), "picture");
    if (!json.ok()) picture.fail(message_of(json.status()));
    map.info_.picture = json.value_or("");
  }
  return map;
}

void ValueMap::import_stable_retro(const JsonNode& node) {
  const absl::StatusOr<JsonDocument> document =
      JsonDocument::load(path_in(folder_of(node.file()), node.string()));
  if (!document.ok()) return node.fail(message_of(document.status()));
  for (const JsonNode& member : document->root()["info"].required().members()) {
    refuse_volatile_name(member);
    values_.add(member, Scalar::read(member, context_));
  }
  if (!document->status().ok()) node.fail(message_of(document->status()));
}

void ValueMap::read_goals(const JsonNode& profile) {
  if (profile["won"].exists()) won_ = read_condition(profile["won"]);
  if (profile["lost"].exists()) lost_ = read_condition(profile["lost"]);
  info_.has_goal = won_.has_value();
  content_ = read_named(profile["content"], info_.content);
  invariants_ = read_named(profile["invariants"], info_.invariants);
  const auto content_id = [&](const JsonNode& node) {
    static_cast<void>(node.choice(info_.content));
    return node.string();
  };
  for (const JsonNode& id : profile["objectives"].items()) {
    info_.objectives.push_back(content_id(id));
  }
  for (const JsonNode& stage : profile["stages"].items()) {
    stage.allow_only({"name", "goal"});
    info_.stages.push_back({stage["name"].string(), content_id(stage["goal"])});
  }
}

std::vector<ValueMap::Named> ValueMap::read_named(const JsonNode& node,
                                                  std::vector<std::string>& names) const {
  std::vector<Named> named;
  for (const JsonNode& member : node.members()) {
    names.push_back(member.key());
    named.push_back({member.key(), read_condition(member)});
  }
  return named;
}

Condition ValueMap::read_condition(const JsonNode& node) const {
  return Condition::read(node, context_,
                         [this](const std::string& pointer) { return values_.find(pointer); });
}

Scalar ValueMap::read_scalar(const JsonNode& node) const {
  if (!node["path"].exists()) {
    allow_scalar_keys(node, {});
    return Scalar::read(node, context_);
  }
  node.allow_only({"path"});
  return find_by_path(node["path"],
                      [this](const std::string& pointer) { return values_.find(pointer); });
}

absl::Status ValueMap::observe(Memory& memory, Reply& reply) const {
  reply.values.clear();
  LOCKSTEP_TRY(values_.write(memory, {}, reply.values));
  LOCKSTEP_ASSIGN(reply.status, status(memory));
  LOCKSTEP_TRY(list_names(content_, true, memory, reply.reached));
  LOCKSTEP_TRY(list_names(invariants_, false, memory, reply.broken));
  if (reply.broken == "[]") reply.broken.clear();
  return absl::OkStatus();
}

absl::Status ValueMap::list_names(const std::vector<Named>& named, bool wanted, Memory& memory,
                                  std::string& json) {
  json.clear();
  if (named.empty()) return absl::OkStatus();
  json += '[';
  for (const auto& [name, condition] : named) {
    LOCKSTEP_ASSIGN(const bool holds, condition.holds(memory));
    if (holds != wanted) continue;
    if (json.size() > 1) json += ',';
    append_json_string(json, name);
  }
  json += ']';
  return absl::OkStatus();
}

absl::StatusOr<GameStatus> ValueMap::status(Memory& memory) const {
  LOCKSTEP_ASSIGN(const bool is_lost, lost_ ? lost_->holds(memory) : false);
  if (is_lost) return GameStatus::lost;
  LOCKSTEP_ASSIGN(const bool is_won, won_ ? won_->holds(memory) : false);
  return is_won ? GameStatus::won : GameStatus::running;
}

void ValueMap::describe(Hello& hello) const {
  hello.content = info_.content;
  hello.stages = info_.stages;
  hello.unkeyed = unkeyed_;
  hello.whole_state = whole_state_;
  hello.whole_steps = true;
}

}  // namespace lockstep
