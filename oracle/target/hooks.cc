#include "oracle/target/hooks.h"

#include "base/json_document.h"
#include "sim/toolkit/random.h"

namespace lockstep::target {
namespace {

template <class Random>
std::uint64_t next_of(std::uint64_t& state) {
  Random random(state);
  const std::uint64_t drawn = random.next();
  state = random.raw();
  return drawn;
}

Generator read_generator(const JsonNode& node) {
  static constexpr decltype(Generator::next) kNext[] = {next_of<AnsiRand>,   next_of<BorlandRand>,
                                                        next_of<MsvcRand>,   next_of<Xorshift16>,
                                                        next_of<Xorshift32>, next_of<Xorshift64>};
  return {
      node.string(),
      kNext[node.choice({"ansi", "borland", "msvc", "xorshift16", "xorshift32", "xorshift64"})]};
}

Hook::Emission read_emission(const JsonNode& node, const MapContext& context) {
  if (node.is(JsonNode::Kind::string)) return {node.string()};
  node.allow_only({"type", "values", "caller"});
  for (const char* own : {"type", "caller"}) {
    if (node["values"][own].exists()) node["values"][own].fail("an event has this key already");
  }
  return {node["type"].string(), ValueTree::read_group(node["values"], context),
          node["caller"].boolean_or(false)};
}

}  // namespace

Hook Hook::read(const JsonNode& node, const ValueMap& map, bool is_x86) {
  node.allow_only({"comment", "at", "on", "if", "draw", "remember", "write", "emit", "return",
                   "pops", "status"});
  const MapContext& context = map.context();
  Hook hook{.at = Address::read(node["at"].required(), context), .place = node.place()};
  hook.on_return = node["on"].exists() && node["on"].choice({"entry", "return"}) == 1;
  if (node["if"].exists()) hook.condition = map.read_condition(node["if"]);
  if (node["draw"].exists()) hook.draw = read_generator(node["draw"]);
  for (const JsonNode& member : node["remember"].members()) {
    hook.remembered.emplace_back(member.key(), Address::read(member, context));
  }
  hook.writes = Write::read_list(node["write"], map);
  if (node["emit"].exists()) hook.emission = read_emission(node["emit"], context);
  if (node["return"].exists()) hook.returned = Expression::read(node["return"], context);
  hook.popped_bytes = static_cast<std::uint64_t>(node["pops"].integer_or(0, 0, UINT16_MAX));
  if (node["pops"].exists() && (!hook.returned || hook.on_return))
    node["pops"].fail(R"(this needs "return" at a function's entry)");
  if (node["status"].exists()) {
    hook.status = node["status"].choice({"won", "lost"}) == 0 ? GameStatus::won : GameStatus::lost;
  }
  if (!is_x86 &&
      (hook.on_return || hook.returned || (hook.emission && hook.emission->names_caller))) {
    node.fail(R"("on", "return" and "caller" need an x86 "program")");
  }
  if (!hook.draw && hook.remembered.empty() && hook.writes.empty() && !hook.emission &&
      !hook.returned && !hook.status) {
    node.fail("a hook needs one of draw, remember, write, emit, return and status");
  }
  return hook;
}

std::vector<JsonNode> hook_nodes(const JsonNode& hooks) {
  return hooks.is(JsonNode::Kind::object) ? hooks.members_as_written() : hooks.items();
}

}  // namespace lockstep::target
