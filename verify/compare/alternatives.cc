#include "verify/compare/alternatives.h"

#include "oracle/model/compiled_game.h"

namespace lockstep::compare {
namespace {

// The ticks that it took; 0 if it was refused.
Tick execute_command(const Model& model, ModelState& state, const Command& command) {
  Reply refusal;
  const std::optional<Action> action = model.description().action_for(command, refusal);
  return action ? model.execute(state, *action) : 0;
}

absl::Status put_state(const Model& model, const ModelState& state, Reply& reply) {
  LOCKSTEP_TRY(model.values(state, reply.values));
  reply.hash = sha256(reply.values);
  reply.status = model.status(state);
  const std::vector<std::string>& content = model.description().info.content;
  if (content.empty()) return absl::OkStatus();
  std::vector<std::uint64_t> words;
  model.reached(state, words);
  std::vector<std::string> reached;
  for (std::size_t id = 0; id < content.size(); ++id) {
    if ((words[id / 64] >> (id % 64) & 1) != 0) reached.push_back(content[id]);
  }
  reply.reached = name_set_json(std::move(reached));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Alternatives> Alternatives::of(const CompiledGame& game, const Start& start,
                                              const Hello& oracle) {
  Alternatives found;
  found.seed_ = start.seed;
  LOCKSTEP_ASSIGN(found.main_, game.load(start.scenario));
  LOCKSTEP_ASSIGN(found.volatile_, PointerSet::parse(oracle.volatile_fields));
  for (const std::string& scenario : game.description().scenarios) {
    if (!scenario.starts_with(start.scenario + "~")) continue;
    LOCKSTEP_ASSIGN(std::shared_ptr<const Model> model, game.load(scenario));
    found.alternatives_.push_back({scenario, std::move(model)});
  }
  return found;
}

std::optional<std::string> Alternatives::explain(PathView path, const Reply& expected, Reply actual,
                                                 const FieldMask& mask) const {
  if (alternatives_.empty() || path.empty() || !actual.ok()) return std::nullopt;
  Path leading;
  append_steps(leading, path, steps_in(path) - 1);
  ModelState before = main_->reset(seed_);
  Tick tick = 0;
  for (const Move& move : leading) {
    for (std::uint32_t held = 0; held < move.hold; ++held) {
      tick += execute_command(*main_, before, *move.command);
    }
  }
  std::vector<std::uint8_t> packed(main_->packed_size());
  main_->pack(before, packed.data());
  for (const auto& [scenario, model] : alternatives_) {
    ModelState state;
    if (!model->unpack(packed.data(), state)) continue;
    actual.tick = tick + execute_command(*model, state, *path.back().command);
    if (actual.tick == tick || !put_state(*model, state, actual).ok()) continue;
    drop_volatile(volatile_, actual);
    if (!compare_replies(expected, actual, mask, {}).divergence) return scenario;
  }
  return std::nullopt;
}

}  // namespace lockstep::compare
