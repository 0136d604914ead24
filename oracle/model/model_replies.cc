#include "oracle/model/model_replies.h"

namespace lockstep {

Tick play_action(const Model& model, ModelState& state, const Action& action, std::string& events) {
  struct Log {
    const GameDescription& game;
    std::string& json;
  } log{model.description(), events};
  const lockstep_event_sink sink{&log, [](void* context, const Event* event) {
                                   const Log& to = *static_cast<Log*>(context);
                                   to.json += to.json.empty() ? '[' : ',';
                                   to.game.append_event(*event, to.json);
                                 }};
  events.clear();
  const Tick ticks = model.execute(state, action, &sink);
  if (!log.game.events.empty()) events += events.empty() ? "[]" : "]";
  return ticks;
}

Tick play_command(const Model& model, ModelState& state, const Command& command,
                  std::string* events) {
  Reply refusal;
  const std::optional<Action> action = model.description().action_for(command, refusal);
  if (!action) return 0;
  return events != nullptr ? play_action(model, state, *action, *events)
                           : model.execute(state, *action);
}

absl::Status describe_state(const Model& model, const ModelState& state, Reply& reply,
                            bool with_hidden) {
  const ScenarioInfo& info = model.description().info;
  LOCKSTEP_TRY(model.values(state, reply.values, with_hidden));
  reply.hash = sha256(reply.values);
  reply.status = model.status(state);
  std::vector<Action> room;
  std::vector<std::uint64_t> words = {model.legal_commands(state, room)};
  reply.legal = marked_names_json(command_names(model.description()), words);
  model.reached(state, words);
  reply.reached = info.content.empty() ? "" : marked_names_json(info.content, words);
  model.broken(state, words);
  reply.broken = marked_names_json(info.invariants, words);
  if (reply.broken == "[]") reply.broken.clear();
  return absl::OkStatus();
}

std::string marked_names_json(std::span<const std::string> names,
                              std::span<const std::uint64_t> words) {
  std::vector<std::string> marked;
  for (std::size_t bit = 0; bit < names.size(); ++bit) {
    if ((words[bit / 64] >> (bit % 64) & 1) != 0) marked.push_back(names[bit]);
  }
  return name_set_json(std::move(marked));
}

std::vector<std::string> command_names(const GameDescription& game) {
  std::vector<std::string> names;
  names.reserve(game.commands.size());
  for (const Signature& command : game.commands) names.push_back(command.name);
  return names;
}

}  // namespace lockstep
