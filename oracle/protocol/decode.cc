#include "oracle/protocol/decode.h"

#include <algorithm>

#include "base/cat.h"
#include "base/line_reader.h"
#include "base/text.h"
#include "canonical/children.h"
#include "canonical/diff.h"
#include "oracle/protocol/encode.h"

namespace lockstep {
namespace {

using Shape = JsonMessage::Shape;

std::optional<Digest> decode_digest(JsonMessage& message, std::string_view key) {
  if (!message.has(key)) return std::nullopt;
  const std::string_view hex = message.string(key);
  const std::optional<Digest> digest = Digest::from_hex(hex);
  if (!digest) message.fail(key, cat("expected 64 hex digits, found '", excerpt(hex, 70), "'"));
  return digest;
}

void decode_name_set(JsonMessage& message, std::string_view key, std::string& out) {
  if (!message.has(key)) return;
  message.canonical(key, Shape::strings, out);
  if (out.find(',') != std::string::npos) out = name_set_json(names_in(out));
}

GameStatus decode_status(JsonMessage& message) {
  const std::string_view name = message.string("status");
  for (const GameStatus status : {GameStatus::running, GameStatus::won, GameStatus::lost}) {
    if (name == name_of(status)) return status;
  }
  message.fail("status", cat("expected running, won or lost, found '", excerpt(name, 40), "'"));
  return GameStatus::running;
}

bool ends_in_index(const std::string& pointer) {
  return pointer.back() != '/' && pointer[pointer.find_last_not_of("0123456789")] == '/';
}

void decode_values(JsonMessage& message, const PointerSet& volatile_fields, Reply& reply) {
  message.canonical_state("values", volatile_fields, reply.values);
  const std::vector<std::string>& patterns = volatile_fields.patterns();
  if (std::none_of(patterns.begin(), patterns.end(), ends_in_index) || message.failed() ||
      !reply.hash || sha256(reply.values) == *reply.hash) {
    return;
  }
  // Dropping an array's element moves the next into its place, so values that a recorder has
  // already stripped must not be stripped again. Their hash shows that they were.
  std::string whole;
  message.canonical_state("values", {}, whole);
  if (!message.failed() && sha256(whole) == *reply.hash) reply.values = std::move(whole);
  message.forget_failure();
}

std::vector<Stage> decode_stages(const JsonNode& list) {
  std::vector<Stage> stages;
  for (const JsonNode& stage : list.items()) {
    const bool is_bare = stage.is(JsonNode::Kind::string);
    const std::string goal = is_bare ? stage.string() : stage["goal"].string();
    stages.push_back({is_bare ? goal : stage["name"].string_or(stage["id"].string_or(goal)), goal});
  }
  return stages;
}

// Optional members of a hello may be null, as a Python runtime's None is written.
JsonNode optional_member(const JsonNode& object, std::string_view key) {
  const JsonNode member = object[key];
  return member.is(JsonNode::Kind::null) ? object[cat(key, " (null)")] : member;
}

std::string canonical_member(const JsonNode& node, Shape shape, bool whole_floats) {
  const std::string text = node.json();
  if (text.empty() || text == "[]") return "{}";
  thread_local JsonMessage message;
  std::string canonical;
  message.take_whole_floats(whole_floats);
  message.parse(text, shape);
  message.canonical(JsonMessage::kWhole, shape, canonical);
  if (!message.failed()) return canonical;
  const std::string problem = message_of(message.status("", 1));  // ":1: byte N: PROBLEM"
  node.fail(problem.substr(problem.find(": ", problem.find("byte")) + 2));
  return "{}";
}

}  // namespace

void decode_command(JsonMessage& message, Command& command) {
  command.name = message.string("command");
  command.args = "{}";
  if (message.has("args")) message.canonical("args", Shape::object, command.args);
}

void decode_request(JsonMessage& message, Request& request) {
  using enum Request::Op;
  const std::string_view name = message.string("op");
  request.op = unknown;
  for (const auto op :
       {step, hello, reset, snapshot, legal, save, restore, drop, describe, screenshot}) {
    if (name == name_of(op)) request.op = op;
  }
  if (request.op == step) {
    request.sequence = message.unsigned_integer("sequence");
    request.tick = message.unsigned_integer("tick");
    decode_command(message, request.command);
  } else if (request.op == hello) {
    request.protocol = message.unsigned_integer("protocol");
  } else if (request.op == reset) {
    request.start.scenario = message.has("scenario") ? message.string("scenario") : "";
    request.start.seed = message.has("seed") ? message.unsigned_integer("seed") : 0;
    request.scenario_hash = decode_digest(message, "scenario_sha256");
  } else if (request.op == restore || request.op == drop) {
    request.state = message.string("state");
  } else if (request.op == legal) {
    request.sample_seed.reset();
    if (message.has("seed")) request.sample_seed = message.unsigned_integer("seed");
  }
}

bool decode_acceptance(JsonMessage& message, Reply& reply) {
  reply.clear();
  if (message.boolean("ok")) return true;
  reply.refuse(message.string("error"), message.has("message") ? message.string("message") : "");
  if (reply.error.empty()) message.fail("error", "a refusal needs an error code");
  return false;
}

void decode_reply(JsonMessage& message, const PointerSet& volatile_fields, Reply& reply) {
  if (!decode_acceptance(message, reply)) return;
  reply.tick = message.unsigned_integer("tick");
  reply.hash = decode_digest(message, "state_hash");
  if (message.has("values")) decode_values(message, volatile_fields, reply);
  if (message.has("events")) message.canonical("events", Shape::array, reply.events);
  if (message.has("scene")) message.canonical("scene", Shape::any, reply.scene);
  if (message.has("status")) reply.status = decode_status(message);
  decode_name_set(message, "legal", reply.legal);
  decode_name_set(message, "reached", reply.reached);
  decode_name_set(message, "broken", reply.broken);
}

std::vector<Command> decode_legal(JsonMessage& message) {
  std::string list;
  message.canonical("commands", Shape::array, list);
  std::vector<Command> commands;
  for (Children items(list); items.next();) {
    const std::string_view name = field_at(items.value(), "/command").value_or("");
    std::string_view args = field_at(items.value(), "/args").value_or("{}");
    if (args == "[]" || args == "null") args = "{}";
    if (!name.starts_with('"') || !args.starts_with('{')) {
      message.fail("commands", cat(R"(expected {"command","args"} at index )", items.name(),
                                   ", found ", excerpt(items.value(), 60)));
      break;
    }
    commands.push_back({unquoted(name), std::string(args)});
  }
  return commands;
}

std::vector<std::string> decode_pointers(const JsonNode& list) {
  std::vector<std::string> pointers = list.strings();
  const absl::Status status = PointerSet::parse(pointers).status();
  if (status.ok()) return pointers;
  list.fail(message_of(status));
  return {};
}

Hello decode_hello(const JsonNode& reply) {
  const auto member = [&](std::string_view key) { return optional_member(reply, key); };
  const bool whole_floats = has_whole_floats(reply);
  const bool is_float_version =
      whole_floats && member("protocol").json() == cat(kProtocolVersion, ".0");
  if (!is_float_version && member("protocol").integer_or(kProtocolVersion) != kProtocolVersion) {
    reply["protocol"].fail(cat("this Lockstep speaks protocol ", kProtocolVersion));
  }
  Hello hello;
  hello.engine = reply["engine"].string();
  hello.build = reply["build"].string();
  hello.capabilities = reply["capabilities"].required().strings();
  hello.game = member("game").string_or("");
  hello.scenarios = member("scenarios").strings();
  hello.scenario_files = member("scenario_files").strings();
  hello.max_line_bytes =
      static_cast<std::uint64_t>(member("max_line_bytes").integer_or(0, 0, kLongestDeclaredLine));
  hello.volatile_fields = decode_pointers(member("volatile"));
  hello.unkeyed = decode_pointers(member("unkeyed"));
  hello.content = member("content").strings();
  hello.stages = decode_stages(member("stages"));
  hello.whole_state = member("whole_state").boolean_or(true);
  hello.whole_steps = member("whole_steps").boolean_or(false);
  if (member("has_goal").exists()) hello.has_goal = reply["has_goal"].boolean();
  if (const JsonNode provenance = member("provenance"); provenance.exists()) {
    hello.provenance = canonical_member(provenance, Shape::any, whole_floats);
  }
  return hello;
}

bool has_whole_floats(const JsonNode& hello) {
  return optional_member(hello, "whole_floats").boolean_or(false);
}

std::vector<Command> decode_commands(const JsonNode& list, bool whole_floats) {
  std::vector<Command> commands;
  if (list.is(JsonNode::Kind::null)) return commands;
  for (const JsonNode& item : list.items()) {
    commands.push_back({item["command"].string(), canonical_member(optional_member(item, "args"),
                                                                   Shape::object, whole_floats)});
  }
  return commands;
}

void decode_scenario_info(const JsonNode& object, ScenarioInfo& info) {
  const auto member = [&](std::string_view key) { return optional_member(object, key); };
  if (member("content").exists()) info.content = object["content"].strings();
  if (member("objectives").exists()) info.objectives = object["objectives"].strings();
  if (member("stages").exists()) info.stages = decode_stages(object["stages"]);
  if (member("invariants").exists()) info.invariants = object["invariants"].strings();
  if (member("has_goal").exists()) info.has_goal = object["has_goal"].boolean();
  if (member("picture").exists()) info.picture = object["picture"].json();
  const auto require_content = [&](std::string_view key, const std::string& id) {
    if (std::find(info.content.begin(), info.content.end(), id) != info.content.end()) return;
    object[key].fail(cat("'", excerpt(id, 60), "' is not listed under \"content\""));
  };
  for (const std::string& id : info.objectives) require_content("objectives", id);
  for (const Stage& stage : info.stages) require_content("stages", stage.goal);
}

}  // namespace lockstep
