#include "verify/compare/runtime_pair.h"
#include "replay/judge/comparison.h"
#include "replay/judge/comparison_gaps.h"

namespace lockstep::compare {
namespace {

constexpr std::uint64_t kStepsBetweenMarks = 6;

}  // namespace

absl::StatusOr<RuntimePair> RuntimePair::open(const Context& context, bool may_restore) {
  LOCKSTEP_ASSIGN(
      Cursor oracle,
      Cursor::open(context.oracle, {context.start, may_restore && context.oracle_restores}));
  LOCKSTEP_ASSIGN(Cursor model,
                  Cursor::open(context.model, {context.start, may_restore && context.model_restores,
                                               oracle.hello().volatile_fields}));
  return RuntimePair(PathCursor(std::move(model)), PathCursor(std::move(oracle)), context);
}

bool RuntimePair::replies_agree(bool is_step) {
  compared_keys_ =
      ComparisonGaps::keys_for(oracle_.reply(), actual(), is_step, context_->shared_keys);
  const Comparison comparison =
      compare_replies(oracle_.reply(), actual(), context_->options.mask, {}, compared_keys_);
  state_compared_ = comparison.state_compared;
  // Every position that the oracle knows must be one up to which the sides agree.
  if (comparison.divergence) oracle_.forget_position();
  return !comparison.divergence;
}

absl::StatusOr<bool> RuntimePair::step(const Command* command) {
  LOCKSTEP_TRY(model_.step(command));
  LOCKSTEP_TRY(oracle_.step(command));
  return replies_agree(true);
}

Counterexample RuntimePair::counterexample(Path path) const {
  std::optional<std::string> alternative =
      context_->alternatives.explain(path, oracle_.reply(), context_->options.mask, compared_keys_);
  return {std::move(path), oracle_.reply(), actual(), std::move(alternative)};
}

absl::StatusOr<std::optional<std::size_t>> RuntimePair::begin(PathView skippable) {
  LOCKSTEP_ASSIGN(const std::optional<std::size_t> known, oracle_.rewind(skippable));
  if (known) {
    LOCKSTEP_TRY(model_.go_to(skippable.first(*known)));
    return known;
  }
  LOCKSTEP_TRY(model_.reset());
  LOCKSTEP_TRY(oracle_.reset());
  if (!replies_agree(false)) return std::nullopt;
  LOCKSTEP_TRY(oracle_.mark());
  return 0;
}

absl::StatusOr<std::optional<Counterexample>> RuntimePair::play(PathView path,
                                                                std::uint64_t skippable,
                                                                const Observer& observer) {
  std::size_t spared = 0;
  for (std::uint64_t steps = 0; spared < path.size(); ++spared) {
    steps += path[spared].hold;
    if (steps > skippable) break;
  }
  LOCKSTEP_ASSIGN(const std::optional<std::size_t> done, begin(path.first(spared)));
  if (!done) return counterexample({});

  std::uint64_t steps = steps_in(path.first(*done));
  std::uint64_t marked_at = steps;
  for (const Move& move : path.subspan(*done)) {
    for (std::uint32_t held = 0; held < move.hold; ++held) {
      LOCKSTEP_ASSIGN(const bool agreed, step(move.command));
      ++steps;
      const bool goes_on = !observer || observer(steps, *move.command);
      if (!agreed) {
        Path played;
        append_steps(played, path, steps);
        return counterexample(std::move(played));
      }
      if (!goes_on) return std::nullopt;
    }
    if (steps >= marked_at + kStepsBetweenMarks || &move == &path.back()) {
      LOCKSTEP_TRY(oracle_.mark());
      marked_at = steps;
    }
  }
  return std::nullopt;
}

absl::Status RuntimePair::close() {
  LOCKSTEP_TRY(model_.cursor().close());
  return oracle_.cursor().close();
}

}  // namespace lockstep::compare
