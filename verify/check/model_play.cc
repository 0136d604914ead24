#include "verify/check/model_play.h"

#include <algorithm>

#include "base/json_text.h"
#include "oracle/model/compiled_game.h"
#include "oracle/model/model_replies.h"
#include "oracle/protocol/command_file.h"
#include "replay/judge/comparison.h"

namespace lockstep::check {
namespace {

constexpr std::size_t kSampleBytes = std::size_t{32} << 20;
constexpr std::size_t kMaxSamples = 4096;

// Names the first place at which the two lists differ.
std::optional<FieldDifference> legal_difference(const Model& model, const ModelState& expected,
                                                const ModelState& actual) {
  std::vector<Action> expected_room;
  std::vector<Action> actual_room;
  const std::span<const Action> first = model.legal(expected, expected_room);
  const std::span<const Action> second = model.legal(actual, actual_room);
  const auto [left, right] = std::ranges::mismatch(
      first, second,
      [](const Action& a, const Action& b) { return same_action(a, b) && a.hold == b.hold; });
  if (left == first.end() && right == second.end()) return std::nullopt;
  FieldDifference field{.path = "/@legal/" + std::to_string(left - first.begin())};
  if (left != first.end()) field.expected = command_json(model.description().command_for(*left));
  if (right != second.end()) field.actual = command_json(model.description().command_for(*right));
  return field;
}

}  // namespace

absl::StatusOr<ModelPlay> ModelPlay::of(const Context& context) {
  ModelPlay play;
  LOCKSTEP_ASSIGN(play.model_, context.runtime.compiled()->load(context.options.start.scenario));
  const std::size_t room =
      std::clamp<std::size_t>(kSampleBytes / (play.model_->packed_size() + 1), 1, kMaxSamples);
  const std::size_t interval = context.steps() / room + 1;
  std::size_t passed = 0;
  for (const ReferenceRun& run : context.runs) {
    ModelState state = play.model_->reset(run.start.seed);
    for (std::size_t position = 0; position < run.size(); ++position) {
      if (passed++ % interval == 0 && play.model_->status(state) == GameStatus::running) {
        play.samples_.push_back({&run, position, state});
      }
      play.advance(state, run, position);
    }
  }
  return play;
}

void ModelPlay::advance(ModelState& state, const ReferenceRun& run, std::size_t position) const {
  play_command(*model_, state, run.commands[position]);
}

Packed ModelPlay::pack(const ModelState& state) const {
  Packed packed(model_->packed_size());
  model_->pack(state, packed.data());
  return packed;
}

absl::StatusOr<std::vector<FieldDifference>> ModelPlay::differences(
    const ModelState& expected, const ModelState& actual, const PointerSet& ignored) const {
  Reply first;
  Reply second;
  LOCKSTEP_TRY(describe_state(*model_, expected, first, true));
  LOCKSTEP_TRY(describe_state(*model_, actual, second, true));
  std::vector<FieldDifference> fields =
      compare_replies(first, second, {.ignore = ignored}, {}, key::kAll)
          .divergence.value_or(Divergence())
          .fields;
  if (auto field = legal_difference(*model_, expected, actual)) fields.push_back(*std::move(field));
  return fields;
}

}  // namespace lockstep::check
