#include "verify/check/check.h"

#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include "base/cat.h"
#include "base/run_control.h"
#include "base/text.h"
#include "oracle/remote/fresh_process.h"
#include "replay/drive/described_commands.h"
#include "verify/check/input_arrival.h"
#include "verify/check/model_checks.h"
#include "verify/check/model_splices.h"
#include "verify/check/session_checks.h"

namespace lockstep {
namespace check {
namespace {

using Outcome = CheckResult::Outcome;

constexpr std::array<std::string_view, 12> kCheckNames = {
    "repeatable", "reset",  "rollback", "fresh_restore", "legal", "refusal",
    "inputs",     "packed", "expand",   "hash",          "tick",  "unkeyed"};

// The results by name. A check is skipped if one that it builds on has failed, since it would only
// report the same fault under a wrong name.
class Results {
 public:
  explicit Results(const Context& context) : context_(context) {
    for (const std::string_view name : kCheckNames) results_.push_back({.name = std::string(name)});
  }

  [[nodiscard]] bool is(std::string_view name, Outcome outcome) {
    return entry(name).outcome == outcome;
  }

  absl::Status run(std::string_view name, std::initializer_list<std::string_view> builds_on,
                   const std::function<Checked()>& test) {
    for (const std::string_view other : builds_on) {
      if (!is(other, Outcome::failed)) continue;
      skip({name}, cat("it builds on '", other, "', which failed"));
      return absl::OkStatus();
    }
    context_.say(
        cat("check ", &entry(name) - results_.data() + 1, " of ", results_.size(), ": ", name));
    Checked result = test();
    LOCKSTEP_TRY(at_place(cat("check '", name, "'"), result.status()));
    result->name = name;
    entry(name) = *std::move(result);
    return absl::OkStatus();
  }

  void skip(std::initializer_list<std::string_view> names, const std::string& reason) {
    for (const std::string_view name : names) entry(name).detail = reason;
  }

  void skip_the_rest(const std::string& reason) {
    for (CheckResult& result : results_) {
      if (result.detail.empty()) result.detail = reason;
    }
  }

  [[nodiscard]] std::vector<CheckResult> take() { return std::move(results_); }

 private:
  CheckResult& entry(std::string_view name) {
    const auto found = std::ranges::find(results_, name, &CheckResult::name);
    LOCKSTEP_CHECK(found != results_.end());
    return *found;
  }

  const Context& context_;
  std::vector<CheckResult> results_;
};

// Every listed action is tried directly, which is quick. The other direction is the same for all.
Checked check_legal_of_model(const Context& context, const ModelPlay& play, bool restores) {
  LOCKSTEP_ASSIGN(CheckResult listed, check_listed_actions(play));
  if (listed.finding) return listed;
  LOCKSTEP_ASSIGN(CheckResult probed, check_legal(context, restores));
  return probed.finding ? probed : listed;
}

absl::Status check_compiled(const Context& context, Results& results) {
  LOCKSTEP_ASSIGN(const ModelPlay play, ModelPlay::of(context));
  results.skip({"inputs"}, "a compiled game is given its commands directly");
  results.skip({"tick"}, "a compiled game is never told the tick");
  LOCKSTEP_TRY(results.run("packed", {}, [&] { return check_packed_form(context, play); }));
  LOCKSTEP_TRY(results.run("legal", {}, [&] {
    return check_legal_of_model(context, play, results.is("rollback", Outcome::passed));
  }));
  LOCKSTEP_TRY(results.run("refusal", {}, [&] { return check_refused_actions(play); }));
  LOCKSTEP_TRY(
      results.run("expand", {"packed", "rollback", "legal"}, [&] { return check_expand(play); }));
  LOCKSTEP_TRY(
      results.run("hash", {"packed", "rollback"}, [&] { return check_hash_coverage(play); }));
  return results.run("unkeyed", {"packed", "rollback"}, [&] { return check_unkeyed_bytes(play); });
}

absl::Status check_external(const Context& context, Results& results) {
  results.skip({"packed", "expand"}, "only a compiled game has this");
  const bool restore_is_sound = results.is("rollback", Outcome::passed);
  LOCKSTEP_TRY(results.run("legal", {}, [&] { return check_legal(context, restore_is_sound); }));
  LOCKSTEP_TRY(results.run("refusal", {}, [&] { return check_refusals(context); }));
  LOCKSTEP_TRY(results.run("inputs", {"refusal"}, [&] { return check_inputs(context); }));
  if (std::optional<Finding> found = find_false_hash(context)) {
    results.skip({"tick", "unkeyed"}, "it builds on 'hash', which failed");
    return results.run("hash", {}, [&] { return CheckResult::of(found, ""); });
  }
  if (!context.hello.whole_state) {
    results.skip({"hash", "tick", "unkeyed"},
                 "its values are declared to be only part of the state");
    return absl::OkStatus();
  }
  const CheckOptions& options = context.options;
  LOCKSTEP_ASSIGN(std::vector<ReferenceRun> runs,
                  play_short_runs(context.runtime, options.start, options.alphabet, options.steps));
  runs.insert(runs.end(), context.runs.begin(), context.runs.end());
  const auto repeated = [&](Leeway leeway) {
    return [&, leeway] { return check_repeated_states(context, runs, leeway); };
  };
  LOCKSTEP_TRY(results.run("hash", {"refusal"}, repeated(Leeway::nothing)));
  LOCKSTEP_TRY(results.run("tick", {"refusal", "hash"}, repeated(Leeway::tick)));
  return results.run("unkeyed", {"refusal", "hash", "tick"}, repeated(Leeway::unkeyed));
}

std::optional<std::string> why_nothing_applies(const Context& context) {
  for (const ReferenceRun& run : context.runs) {
    for (std::size_t position = 1; position <= run.size(); ++position) {
      if (!run.replies[position].ok()) continue;
      if (run.replies[position].has_state()) return std::nullopt;
      return "the runtime gives no state to compare";
    }
  }
  return "no command was accepted";
}

void note_unplayed_commands(const Context& context, std::span<const Command> known) {
  std::set<std::string> names;
  for (const Command& command : known) names.insert(command.name);
  for (const ReferenceRun& run : context.runs) {
    for (const Command& command : run.path_to(run.size())) names.erase(command.name);
  }
  if (names.empty()) return;
  context.runtime.control()->add(
      {Caveat::Kind::skipped, cat("never accepted, and so not checked: ",
                                  join(std::vector(names.begin(), names.end()), ", "))});
}

// Neither makes a runtime unsound, but a pass must not hide them.
void note_marks(const Context& context, const ScenarioInfo& info) {
  std::set<std::string> reached_lists;
  std::set<std::string> broken_lists;
  for (const ReferenceRun& run : context.runs) {
    for (const Reply& reply : run.replies) {
      reached_lists.insert(reply.reached);
      broken_lists.insert(reply.broken);
    }
  }
  RunControl& control = *context.runtime.control();
  for (const std::string& list : broken_lists) {
    for (const std::string& name : names_in(list)) {
      control.add({Caveat::Kind::let_through, cat("play broke the invariant '", excerpt(name, 100),
                                                  "'; `lockstep traverse` shows how")});
    }
  }
  if (info.content.empty()) return;
  for (const std::string& list : reached_lists) {
    for (const std::string& id : names_in(list)) {
      if (std::ranges::count(info.content, id) > 0) continue;
      control.add({Caveat::Kind::let_through,
                   cat("the runtime reached the content '", excerpt(id, 100),
                       "', which it did not declare"),
                   true});
    }
  }
}

absl::Status run_checks(const Context& context, Results& results) {
  if (const std::optional<std::string> reason = why_nothing_applies(context)) {
    results.skip_the_rest(*reason);
    // A refused command that was listed is a finding even so.
    if (context.steps() == 0 || !context.options.alphabet.empty()) return absl::OkStatus();
    LOCKSTEP_ASSIGN(CheckResult legal, check_legal(context, false));
    return legal.finding ? results.run("legal", {}, [&] { return legal; }) : absl::OkStatus();
  }
  LOCKSTEP_TRY(results.run("repeatable", {}, [&] { return check_repeatable(context); }));
  LOCKSTEP_TRY(results.run("reset", {"repeatable"}, [&] { return check_reset(context); }));
  if (!results.is("reset", Outcome::passed)) {
    results.skip_the_rest("runs do not repeat");
    return absl::OkStatus();
  }
  LOCKSTEP_TRY(results.run("rollback", {}, [&] { return check_rollback(context); }));
  LOCKSTEP_TRY(results.run("fresh_restore", {}, [&] { return check_fresh_restore(context); }));
  return context.runtime.compiled() != nullptr ? check_compiled(context, results)
                                               : check_external(context, results);
}

}  // namespace
}  // namespace check

CheckResult CheckResult::of(std::optional<Finding> found, std::string evidence) {
  if (!found) return {.outcome = Outcome::passed, .detail = std::move(evidence)};
  std::string detail = found->what;
  return {.outcome = Outcome::failed, .detail = std::move(detail), .finding = std::move(found)};
}

CheckResult CheckResult::skip(std::string reason) { return {.detail = std::move(reason)}; }

std::size_t CheckReport::count(CheckResult::Outcome outcome) const {
  return static_cast<std::size_t>(std::ranges::count(results, outcome, &CheckResult::outcome));
}

judge::Verdict CheckReport::verdict() const {
  judge::Verdict verdict;
  for (const CheckResult& result : results) {
    if (result.outcome != CheckResult::Outcome::skipped) continue;
    verdict.add_caveats({{{Caveat::Kind::skipped, cat(result.name, ": ", result.detail)}}});
  }
  return verdict.add_caveats(caveats)
      .add_evidence(count(CheckResult::Outcome::passed) > 0)
      .add_finding(count(CheckResult::Outcome::failed) > 0);
}

absl::StatusOr<CheckReport> check_runtime(const Runtime& runtime,
                                          const RuntimeOptions& runtime_options,
                                          const CheckOptions& given) {
  const Runtime checked = runtime.controlled_by(std::make_shared<RunControl>());
  check::Context context{checked, in_fresh_processes(checked, runtime_options), given};
  CheckOptions& options = context.options;
  context.say("playing the reference runs");
  LOCKSTEP_ASSIGN(Cursor cursor, Cursor::open(checked, {options.start}));
  context.hello = cursor.hello();
  if (options.alphabet.empty()) {
    LOCKSTEP_ASSIGN(options.alphabet, described_commands(cursor.session(), options.start));
  }
  LOCKSTEP_ASSIGN(context.runs, play_reference_runs(cursor, options.alphabet, options.steps));
  LOCKSTEP_ASSIGN(const ScenarioInfo info, cursor.session().describe());
  LOCKSTEP_TRY(cursor.close());
  check::note_unplayed_commands(context,
                                options.alphabet.empty() ? info.commands : options.alphabet);
  check::note_marks(context, info);
  check::Results results(context);
  LOCKSTEP_TRY(check::run_checks(context, results));
  return CheckReport{runtime.spelling(), context.runs.front().start, context.steps(),
                     results.take(), checked.control()->caveats()};
}

}  // namespace lockstep
