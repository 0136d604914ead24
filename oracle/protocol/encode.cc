#include "oracle/protocol/encode.h"

#include "base/cat.h"
#include "base/json_writer.h"
#include "base/text/same_text.h"
#include "canonical/field.h"
#include "oracle/protocol/command_file.h"

namespace lockstep {
namespace {

// Room for a message's keys, numbers and hash.
constexpr std::size_t kFixedPartSize = 256;

char* write_number(std::uint64_t number, char* out) {
  return Field<std::uint64_t>::write<false>(number, out);
}

[[gnu::always_inline]] inline void spell_member(bool wanted, std::string_view label,
                                                const std::string& json, auto& put) {
  if (!wanted || json.empty()) return;
  put(label);
  put(json);
}

// These two give `put` an accepted reply's line, piece by piece.
[[gnu::always_inline]] inline void spell_head(const Reply& reply, const ReplyKeys& keys,
                                              auto& put) {
  char text[Digest::kHexSize];
  put(kReplyTick);
  put({text, write_number(reply.tick, text)});
  if (keys.hash && reply.hash) {
    reply.hash->write_hex(text);
    put(kReplyHash);
    put({text, sizeof text});
    put("\"");
  }
  spell_member(keys.values, kReplyValues, reply.values, put);
}

[[gnu::always_inline]] inline void spell_tail(const Reply& reply, const ReplyKeys& keys,
                                              auto& put) {
  spell_member(keys.events, R"(,"events":)", reply.events, put);
  if (keys.status && reply.status) {
    put(R"(,"status":")");
    put(name_of(*reply.status));
    put("\"");
  }
  spell_member(keys.scene, R"(,"scene":)", reply.scene, put);
  spell_member(keys.legal, R"(,"legal":)", reply.legal, put);
  spell_member(keys.reached, R"(,"reached":)", reply.reached, put);
  spell_member(keys.broken, R"(,"broken":)", reply.broken, put);
  put("}");
}

// Takes pieces off the front of a line, for as long as they are there.
struct LineMatcher {
  [[gnu::always_inline]] void operator()(std::string_view piece) {
    same = same && take_prefix(rest, piece);
  }

  std::string_view rest;
  bool same = true;
};

void write_list(JsonWriter& json, std::string_view key, const std::vector<std::string>& list) {
  if (!list.empty()) json.field(key, list);
}

void write_stages(JsonWriter& json, const std::vector<Stage>& stages) {
  if (stages.empty()) return;
  json.key("stages").begin_array();
  for (const Stage& stage : stages) {
    json.begin_object().field("name", stage.name).field("goal", stage.goal).end_object();
  }
  json.end_array();
}

}  // namespace

ReplyKeys ReplyKeys::of(const Reply& reply) {
  return {reply.hash.has_value(),   !reply.values.empty(), !reply.events.empty(),
          reply.status.has_value(), !reply.scene.empty(),  !reply.legal.empty(),
          !reply.reached.empty(),   !reply.broken.empty()};
}

std::string_view name_of(Request::Op op) {
  constexpr std::string_view kNames[] = {"hello",    "reset",      "step",    "snapshot",
                                         "legal",    "save",       "restore", "drop",
                                         "describe", "screenshot", "unknown"};
  return kNames[static_cast<std::size_t>(op)];
}

std::string encode_request(Request::Op op, std::string_view state) {
  JsonWriter json;
  json.begin_object().field("op", name_of(op));
  if (op == Request::Op::hello)
    json.field("protocol", kProtocolVersion).field("client", "lockstep");
  if (op == Request::Op::restore || op == Request::Op::drop) json.field("state", state);
  return json.end_object().take();
}

std::string encode_reset(const Start& start, std::string_view extra) {
  JsonWriter json;
  json.begin_object().field("op", "reset");
  if (!start.scenario.empty()) json.field("scenario", start.scenario);
  return cat(json.field("seed", start.seed).text(), extra, "}");
}

void append_step(std::uint64_t sequence, Tick tick, const Command& command, std::string& out) {
  const std::size_t start = out.size();
  out.resize(start + kFixedPartSize + max_json_string_size(command.name.size()) +
             command.args.size());
  char* at = write_number(sequence, write_literal(R"({"op":"step","sequence":)", &out[start]));
  at = write_number(tick, write_literal(R"(,"tick":)", at));
  at = write_json_string(command.name, write_literal(R"(,"command":)", at));
  at = write_literal(command.args, write_literal(R"(,"args":)", at));
  *at++ = '}';
  out.resize(static_cast<std::size_t>(at - out.data()));
}

void append_reply(const Reply& reply, const ReplyKeys& keys, std::string& out) {
  if (!reply.ok()) {
    JsonWriter json;
    json.begin_object().field("ok", false).field("error", reply.error);
    out += json.field("message", reply.message).end_object().text();
    return;
  }
  const std::size_t start = out.size();
  out.resize(start + kFixedPartSize + reply.values.size() + reply.events.size() +
             reply.scene.size() + reply.legal.size() + reply.reached.size() + reply.broken.size());
  char* at = &out[start];
  const auto put = [&at](std::string_view piece) { at = write_literal(piece, at); };
  spell_head(reply, keys, put);
  spell_tail(reply, keys, put);
  out.resize(static_cast<std::size_t>(at - out.data()));
}

[[gnu::flatten]] bool is_spelled_as(const Reply& reply, const ReplyKeys& keys,
                                    std::string_view line) {
  LineMatcher matcher{line, reply.ok()};
  spell_head(reply, keys, matcher);
  spell_tail(reply, keys, matcher);
  return matcher.same && matcher.rest.empty();
}

void spell_reply_tail(const Reply& reply, const ReplyKeys& keys, std::string& tail) {
  tail.clear();
  const auto put = [&tail](std::string_view piece) { tail += piece; };
  spell_tail(reply, keys, put);
}

std::string encode_hello(const Hello& hello) {
  JsonWriter json;
  json.begin_object().field("ok", true).field("engine", hello.engine).field("build", hello.build);
  json.field("capabilities", hello.capabilities);
  if (!hello.game.empty()) json.field("game", hello.game);
  write_list(json, "scenarios", hello.scenarios);
  write_list(json, "scenario_files", hello.scenario_files);
  if (hello.max_line_bytes != 0) json.field("max_line_bytes", hello.max_line_bytes);
  write_list(json, "volatile", hello.volatile_fields);
  write_list(json, "unkeyed", hello.unkeyed);
  write_list(json, "content", hello.content);
  write_stages(json, hello.stages);
  if (!hello.whole_state) json.field("whole_state", false);
  if (hello.whole_steps) json.field("whole_steps", true);
  if (hello.has_goal) json.field("has_goal", *hello.has_goal);
  if (!hello.provenance.empty()) json.key("provenance").raw(hello.provenance);
  return json.end_object().take();
}

std::string encode_legal(std::span<const Command> commands) {
  JsonWriter json;
  json.begin_object().field("ok", true).key("commands").begin_array();
  for (const Command& command : commands) json.raw(command_json(command));
  return json.end_array().end_object().take();
}

std::string encode_description(const ScenarioInfo& info) {
  JsonWriter json;
  json.begin_object().field("ok", true).field("content", info.content);
  write_list(json, "objectives", info.objectives);
  write_stages(json, info.stages);
  write_list(json, "invariants", info.invariants);
  if (info.has_goal) json.field("has_goal", *info.has_goal);
  if (!info.picture.empty()) json.key("picture").raw(info.picture);
  if (!info.commands.empty()) {
    json.key("sample_commands").begin_array();
    for (const Command& command : info.commands) json.raw(command_json(command));
    json.end_array();
  }
  return json.end_object().take();
}

}  // namespace lockstep
