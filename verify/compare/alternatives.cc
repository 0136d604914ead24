#include "verify/compare/alternatives.h"

#include "oracle/model/compiled_game.h"
#include "oracle/model/model_replies.h"

namespace lockstep::compare {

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

std::optional<std::string> Alternatives::explain(PathView path, const Reply& expected,
                                                 const FieldMask& mask, KeySet keys) const {
  if (alternatives_.empty() || path.empty()) return std::nullopt;
  Path leading;
  append_steps(leading, path, steps_in(path) - 1);
  ModelState before = main_->reset(seed_);
  Tick tick = 0;
  for (const Move& move : leading) {
    for (std::uint32_t held = 0; held < move.hold; ++held) {
      tick += play_command(*main_, before, *move.command);
    }
  }
  std::vector<std::uint8_t> packed(main_->packed_size());
  main_->pack(before, packed.data());
  for (const auto& [scenario, model] : alternatives_) {
    ModelState state;
    if (!model->unpack(packed.data(), state)) continue;
    Reply other{.tick = tick};
    const Tick taken = play_command(*model, state, *path.back().command, &other.events);
    other.tick += taken;
    if (taken == 0 || !describe_state(*model, state, other).ok()) continue;
    drop_volatile(volatile_, other);
    if (!compare_replies(expected, other, mask, {}, keys).divergence) return scenario;
  }
  return std::nullopt;
}

}  // namespace lockstep::compare
