#include "verify/check/session_checks.h"

#include <algorithm>

#include "base/cat.h"
#include "base/json_text.h"
#include "base/run_control.h"
#include "base/text.h"

namespace lockstep::check {
namespace {

constexpr std::size_t kFreshRestores = 4;
constexpr std::size_t kStepsAfterEachThoroughSave = 64;
constexpr std::size_t kMostCommandsForRefusals = 64;
constexpr std::uint64_t kStepsForRefusals = 200;
constexpr char kNoRestore[] = "the runtime has no save and restore";

Checked restore_every_save(const Context& context) {
  std::uint64_t saves = 0;
  for (const ReferenceRun& run : context.runs) {
    const auto progress = [&](std::size_t done) {
      context.say(cat("fresh_restore: save ", with_commas(saves + done), " of ",
                      with_commas(context.steps())));
    };
    const FreshRestores all{spread_positions(run, run.size()), kStepsAfterEachThoroughSave,
                            progress};
    LOCKSTEP_ASSIGN(auto found, probe_fresh_restore(context.runtime, context.fresh, run, all));
    if (found) return CheckResult::of(std::move(found), "");
    saves += run.size();
  }
  return CheckResult::of({}, cat(counted(saves, "save"), " continued alike in fresh processes"));
}

std::uint64_t refusals_in(ReferenceRuns runs) {
  std::uint64_t refusals = 0;
  for (const ReferenceRun& run : runs) {
    refusals += std::ranges::count(run.replies, false, &Reply::ok);
  }
  return refusals;
}

// Play that follows the legal lists meets no refusal, so this plays its commands in any state.
absl::StatusOr<std::vector<ReferenceRun>> play_ignoring_the_lists(const Context& context) {
  std::vector<Command> alphabet;
  for (const ReferenceRun& run : context.runs) {
    for (const Command& command : run.commands) {
      if (alphabet.size() == kMostCommandsForRefusals) break;
      if (std::ranges::count(alphabet, command) == 0) alphabet.push_back(command);
    }
  }
  LOCKSTEP_ASSIGN(Cursor cursor, Cursor::open(context.runtime, {context.options.start}));
  LOCKSTEP_ASSIGN(auto runs, play_reference_runs(cursor, alphabet,
                                                 std::min(context.steps(), kStepsForRefusals)));
  LOCKSTEP_TRY(cursor.close());
  return runs;
}

}  // namespace

Checked check_repeatable(const Context& context) {
  LOCKSTEP_ASSIGN(auto found, probe_repeatable(context.fresh, context.runs));
  const bool is_fresh = context.fresh.traits().starts_process;
  return CheckResult::of(std::move(found), cat(is_fresh ? "two blank runs" : "two connections",
                                               " agree on ", counted(context.steps(), "step")));
}

Checked check_reset(const Context& context) {
  const ReferenceRun& run = context.runs.front();
  LOCKSTEP_ASSIGN(auto found, probe_second_reset(context.fresh, run));
  return CheckResult::of(std::move(found),
                         cat("a second reset repeats ", counted(run.size(), "step")));
}

Checked check_rollback(const Context& context) {
  if (!context.can_restore()) return CheckResult::skip(kNoRestore);
  LOCKSTEP_ASSIGN(auto found,
                  probe_rollback(context.runtime, context.runs, context.options.alphabet));
  return CheckResult::of(std::move(found),
                         cat(counted(context.steps(), "rollback"), " changed nothing"));
}

Checked check_fresh_restore(const Context& context) {
  if (!context.can_restore()) return CheckResult::skip(kNoRestore);
  if (!context.hello.can("portable_save")) {
    return CheckResult::skip("its saves need not outlive the process: it lacks portable_save");
  }
  if (!context.fresh.traits().starts_process) {
    return CheckResult::skip("Lockstep does not start this runtime");
  }
  if (context.options.thorough) return restore_every_save(context);
  const ReferenceRun& run = *std::ranges::max_element(context.runs, {}, &ReferenceRun::size);
  const FreshRestores some{spread_positions(run, kFreshRestores)};
  LOCKSTEP_ASSIGN(auto found, probe_fresh_restore(context.runtime, context.fresh, run, some));
  const std::string saves = counted(some.positions.size(), "save");
  if (!found && some.positions.size() < context.steps()) {
    context.runtime.control()->add(
        {Caveat::Kind::skipped,
         cat("fresh_restore tried only ", saves, "; --thorough tries that of every step")});
  }
  return CheckResult::of(std::move(found), cat(saves, " continued alike in fresh processes"));
}

Checked check_refusals(const Context& context) {
  std::vector<ReferenceRun> careless;
  if (refusals_in(context.runs) == 0 && context.options.alphabet.empty()) {
    LOCKSTEP_ASSIGN(careless, play_ignoring_the_lists(context));
  }
  const ReferenceRuns runs = careless.empty() ? context.runs : careless;
  const std::uint64_t refusals = refusals_in(runs);
  if (refusals == 0) return CheckResult::skip("no command was refused");
  LOCKSTEP_ASSIGN(auto found, probe_refusals(context.runtime, runs));
  return CheckResult::of(std::move(found), cat(counted(refusals, "refusal"), " changed nothing"));
}

Checked check_legal(const Context& context, bool restore_is_sound) {
  if (!context.hello.can("legal")) return CheckResult::skip("the runtime does not list commands");
  LegalTally tally;
  LOCKSTEP_ASSIGN(auto found, probe_legal(context.runtime, context.runs, context.options.alphabet,
                                          restore_is_sound, tally));
  if (!found && tally.listed == 0) return CheckResult::skip("no command was listed");
  return CheckResult::of(std::move(found),
                         cat(counted(tally.listed, "listed command"), " accepted",
                             tally.unlisted == 0 ? ""
                                                 : cat("; ", with_commas(tally.unlisted),
                                                       " unlisted led nowhere else")));
}

std::optional<Finding> find_false_hash(const Context& context) {
  for (const ReferenceRun& run : context.runs) {
    const auto wrong = std::ranges::find_if_not(run.replies, hash_fits_values);
    if (wrong == run.replies.end()) continue;
    return run.finding(wrong - run.replies.begin(), "the state_hash is not the hash of the values",
                       {{"/@hash",
                         json_string(sha256(wrong->values).hex()),
                         json_string(wrong->hash->hex()),
                         {}}});
  }
  return std::nullopt;
}

Checked check_repeated_states(const Context& context, ReferenceRuns runs, Leeway leeway) {
  LOCKSTEP_ASSIGN(const PointerSet unkeyed, PointerSet::parse(context.hello.unkeyed));
  if (leeway == Leeway::unkeyed && unkeyed.empty()) return CheckResult::skip("no field is unkeyed");
  if (!unkeyed.empty() && runs.front().replies.front().values.empty()) {
    return CheckResult::skip("the runtime gives no values, so unkeyed fields cannot be left out");
  }
  std::uint64_t compared = 0;
  LOCKSTEP_ASSIGN(auto found, probe_hidden_state(context.runtime, runs, unkeyed, leeway,
                                                 context.options.steps, compared));
  const char* const how = leeway == Leeway::nothing ? "at one tick by other commands"
                          : leeway == Leeway::tick  ? "at another tick"
                                                    : "with other unkeyed values";
  if (!found && compared == 0) return CheckResult::skip(cat("no state came again ", how));
  return CheckResult::of(std::move(found), cat("a state that came again ", how, " went on alike, ",
                                               counted(compared, "time")));
}

}  // namespace lockstep::check
