#include "verify/compare/shrink/confirm.h"

#include "base/cat.h"
#include "base/text.h"
#include "replay/judge/comparison.h"
#include "replay/recorder.h"

namespace lockstep::compare {
namespace {

// How a side's second answer differs from its first; empty if it does not.
std::string difference_between(const Reply& first, const Reply& second, const FieldMask& mask) {
  const std::optional<Divergence> divergence =
      compare_replies(first, second, mask, {}, key::kAll).divergence;
  if (!divergence) return "";
  if (divergence->fields.empty()) return "it gave another state hash";
  const FieldDifference& field = divergence->fields.front();
  return cat(field.path, " was ", excerpt(field.expected.value_or("absent"), 80), " and then ",
             excerpt(field.actual.value_or("absent"), 80));
}

absl::Status check_repeats(const Context& context, const Counterexample& first,
                           const Counterexample& second, bool restored) {
  const FieldMask& mask = context.options.mask;
  std::string side = cat("the oracle ", context.oracle.spelling());
  std::string difference = difference_between(first.expected, second.expected, mask);
  if (difference.empty()) {
    side = cat("the model ", context.model.spelling());
    difference = difference_between(first.actual, second.actual, mask);
  }
  if (difference.empty()) return absl::OkStatus();
  return runtime_failure(
      cat(side, " does not repeat itself: after the same ", counted(steps_in(first.path), "step"),
          ", ", difference,
          restored ? ". If only its restore is unsound, --no-restore gets round that" : ""));
}

// The pair has just diverged. A shift may take some more steps to show.
absl::StatusOr<std::vector<std::string>> shift_notes(const Context& context, RuntimePair& pair,
                                                     ShiftDetector& detector,
                                                     const Command* command) {
  while (detector.wants_more() && pair.oracle().reply().ok() && pair.actual().ok()) {
    detector.add(pair.oracle().reply(), pair.actual());
    if (detector.wants_more()) LOCKSTEP_TRY(pair.step(command).status());
  }
  std::vector<std::string> notes;
  if (auto finding = detector.finding(context.options.mask)) notes.push_back(*std::move(finding));
  return notes;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> confirm(const Context& context,
                                                 const Counterexample& counterexample,
                                                 bool restored) {
  LOCKSTEP_ASSIGN(RuntimePair pair, RuntimePair::open(context, false));
  Path leading;
  append_steps(leading, counterexample.path,
               std::max<std::uint64_t>(steps_in(counterexample.path), 1) - 1);
  LOCKSTEP_ASSIGN(std::optional<Counterexample> again, pair.play(leading));
  if (again && !counterexample.path.empty()) {
    // They agreed there before. Going on to the end shows which side has changed.
    for (PathCursor* side : {&pair.model(), &pair.oracle()}) LOCKSTEP_TRY(side->go_to(leading));
  }
  ShiftDetector detector;
  detector.add(pair.oracle().reply(), pair.actual());
  const Command* last = counterexample.path.empty() ? nullptr : counterexample.path.back().command;
  if (last != nullptr) LOCKSTEP_TRY(pair.step(last).status());
  LOCKSTEP_TRY(check_repeats(context, counterexample, pair.counterexample({}), restored));
  if (again && last != nullptr) {
    return runtime_failure(cat("the oracle or the model does not repeat itself: they agreed after ",
                               counted(steps_in(again->path), "step"), ", and then did not"));
  }
  std::vector<std::string> notes;
  if (last != nullptr) {
    LOCKSTEP_ASSIGN(notes, shift_notes(context, pair, detector, last));
  }
  LOCKSTEP_TRY(pair.close());
  return notes;
}

absl::StatusOr<std::optional<Divergence>> record_counterexample(
    const Context& context, const Counterexample& counterexample,
    const std::vector<Command>& commands, const std::string& trace) {
  LOCKSTEP_ASSIGN(Session oracle, context.oracle.start());
  LOCKSTEP_TRY(record(oracle, context.start, listed_commands(commands), trace).status());
  // A hold's events are those of all its steps.
  Reply last = oracle.reply();
  last.events = counterexample.expected.events;
  LOCKSTEP_TRY(oracle.close());
  const std::string difference =
      difference_between(counterexample.expected, last, context.options.mask);
  if (!counterexample.path.empty() && !difference.empty()) return std::nullopt;
  FieldMask mask = context.options.mask;
  ReplayResult result = replay(trace, context.model, {.mask = mask});
  // So short a trace may not show that the silent side knows the key. Naming the key says so.
  const KeySet one_sided =
      (keys_given(counterexample.expected) ^ keys_given(counterexample.actual)) &
      context.shared_keys;
  if (result.error.ok() && !result.divergence && one_sided != 0) {
    std::vector<std::string> named;
    for (const OptionalKey& key : kOptionalKeys) {
      if ((one_sided & key.bit) != 0) named.emplace_back(key.pointer);
    }
    LOCKSTEP_ASSIGN(mask.only, PointerSet::parse(named));
    result = replay(trace, context.model, {.mask = mask});
    if (result.divergence) {
      result.divergence->notes.push_back(
          cat("One side never gives this key in so short a trace, so replay it with --only ",
              join(named, " --only "), "."));
    }
  }
  LOCKSTEP_TRY(result.error);
  const std::size_t sequence = counterexample.path.empty() ? 0 : commands.size();
  if (!result.divergence || result.divergence->command_sequence != sequence) return std::nullopt;
  return result.divergence;
}

}  // namespace lockstep::compare
