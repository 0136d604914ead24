#include "verify/compare/compare.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/cat.h"
#include "base/os/file.h"
#include "base/text.h"
#include "oracle/model/compiled_game.h"
#include "verify/compare/confirm.h"
#include "verify/compare/search.h"
#include "verify/compare/shrinker.h"

namespace lockstep {
namespace compare {
namespace {

absl::Status copy_draft(const std::string& draft, const std::string& trace) {
  LOCKSTEP_ASSIGN(const std::string bytes, read_file(draft));
  return write_file(trace, bytes);
}

// One comparison, from starting the runtimes to writing the trace.
class Comparer {
 public:
  Comparer(const Runtime& model, const Runtime& oracle, const CompareOptions& options,
           CompareResult& result)
      : pool_(model, oracle),
        context_{model, oracle, options, pool_, options.start},
        options_(options),
        result_(result) {}

  absl::Status run(const std::string& trace) {
    LOCKSTEP_TRY(prepare());
    SearchTally tally;
    absl::StatusOr<std::optional<Mismatch>> found = search(context_, pairs_, tally);
    result_.replay.frames = tally.steps;
    result_.replay.hashed_frames = tally.hashed_steps;
    result_.explored_steps = tally.explored_steps;
    result_.alternative_steps = tally.alternative_steps;
    result_.coverage.merge(tally.coverage);
    std::erase_if(result_.coverage.ranges,
                  [&](const auto& range) { return !options_.mask.counts(range.first); });
    LOCKSTEP_TRY(found.status());
    LOCKSTEP_TRY(declare_coverage());
    if (!found->has_value()) return conclude_agreement(tally);
    // Beside the trace, which names a scenario file by the way from its own folder.
    const std::string draft = cat(trace, ".", ::getpid(), ".draft");
    absl::Status status = examine(**std::move(found), draft);
    if (status.ok()) status = copy_draft(draft, trace);
    std::remove(draft.c_str());
    return status;
  }

 private:
  absl::Status open_pairs() {
    for (unsigned worker = 0; worker < options_.workers; ++worker) {
      LOCKSTEP_ASSIGN(RuntimePair pair, RuntimePair::open(context_, options_.restore));
      pairs_.push_back(std::move(pair));
    }
    return absl::OkStatus();
  }

  // Done before fresh copies start, since a runtime on a socket may serve only one at a time.
  absl::Status close_pairs() {
    for (RuntimePair& pair : pairs_) LOCKSTEP_TRY(pair.close());
    pairs_.clear();
    return absl::OkStatus();
  }

  absl::Status prepare() {
    if (context_.start.scenario.empty()) LOCKSTEP_TRY(choose_scenario());
    result_.start = context_.start;
    LOCKSTEP_TRY(open_pairs());
    RuntimePair& pair = pairs_.front();
    if (options_.alphabet.empty() && !pair.model().session().hello().can("legal") &&
        !pair.oracle().session().hello().can("legal")) {
      return bad_input("neither runtime lists its legal commands; give some with --alphabet FILE");
    }
    if (const CompiledGame* game = context_.model.compiled(); game && options_.alternatives) {
      LOCKSTEP_ASSIGN(context_.alternatives,
                      Alternatives::of(*game, context_.start, pair.oracle().session().hello()));
    }
    return make_model_search();
  }

  absl::Status choose_scenario() {
    for (const Runtime* runtime : {&context_.model, &context_.oracle}) {
      LOCKSTEP_ASSIGN(Session session, runtime->start());
      const std::vector<std::string> scenarios = session.hello().scenarios;
      LOCKSTEP_TRY(session.close());
      if (scenarios.empty()) continue;
      context_.start.scenario = scenarios.front();
      return absl::OkStatus();
    }
    return bad_input("neither runtime lists a scenario; name one with --scenario");
  }

  absl::Status make_model_search() {
    const CompiledGame* game = context_.model.compiled();
    if (game == nullptr || !options_.alphabet.empty()) return absl::OkStatus();
    LOCKSTEP_ASSIGN(const auto model, game->load(context_.start.scenario));
    context_.model_search = &model_search_.emplace(model, context_.start.seed, pool_);
    return absl::OkStatus();
  }

  // Adds what either side declares, as missed unless it was seen.
  absl::Status declare_coverage() {
    CoverageReport declared;
    for (Player* side : {&pairs_.front().model(), &pairs_.front().oracle()}) {
      LOCKSTEP_ASSIGN(const ScenarioInfo info, side->session().describe());
      declared.content.missed.insert(info.content.begin(), info.content.end());
      if (info.has_goal.value_or(false)) declared.endings.missed.insert("won");
    }
    for (const CompiledGame* game : {context_.model.compiled(), context_.oracle.compiled()}) {
      if (game == nullptr) continue;
      LOCKSTEP_ASSIGN(const auto model, game->load(context_.start.scenario));
      const GameDescription& description = model->description();
      for (const Signature& one : description.commands) declared.commands.missed.insert(one.name);
      for (const Signature& one : description.events) declared.events.missed.insert(one.name);
    }
    result_.coverage.merge(declared);
    return absl::OkStatus();
  }

  absl::Status conclude_agreement(const SearchTally& tally) {
    LOCKSTEP_TRY(close_pairs());
    ReplayResult& replay = result_.replay;
    const bool saw_state = tally.stateless_steps == 0 && !tally.coverage.commands.seen.empty();
    if (replay.hashed_frames == 0 && saw_state) {
      return bad_input(R"(--only, --ignore or "volatile" leave no part of the state to compare)");
    }
    replay.warnings = tally.gaps.warnings(options_.mask);
    if (!tally.unlisted.empty() && options_.mask.counts("/@legal")) {
      replay.warnings.push_back(cat("the lists of legal commands differ, so traversals will too: ",
                                    excerpt(tally.unlisted, 300), ", though both answer it alike"));
    }
    replay.verdict = saw_state ? Verdict::match : Verdict::unverified;
    return absl::OkStatus();
  }

  absl::Status examine(Mismatch mismatch, const std::string& draft) {
    const std::uint64_t steps_before = steps_in(mismatch.path);
    context_.say(cat("found a divergence ", counted(steps_before, "step"), " from the reset"));
    RuntimePair& pair = pairs_.front();
    const bool restored = pair.model().can_restore() || pair.oracle().can_restore();
    for (const bool with_holds : {true, false}) {
      if (pairs_.empty()) LOCKSTEP_TRY(open_pairs());
      LOCKSTEP_ASSIGN(Shrunk shrunk, shrink(context_, pairs_, std::move(mismatch), with_holds));
      mismatch = std::move(shrunk.mismatch);
      LOCKSTEP_ASSIGN(const std::vector<Command> commands, commands_for(mismatch));
      LOCKSTEP_TRY(close_pairs());
      LOCKSTEP_ASSIGN(const auto notes, confirm(context_, mismatch, restored));
      LOCKSTEP_ASSIGN(auto divergence, record_mismatch(context_, mismatch, commands, draft));
      if (!divergence) continue;
      if (!with_holds) {
        result_.replay.warnings.emplace_back(
            "the sides did not play a hold as that many single steps, so the trace has none");
      }
      divergence->notes.insert(divergence->notes.end(), notes.begin(), notes.end());
      result_.replay.divergence = std::move(divergence);
      result_.replay.verdict = Verdict::diverged;
      result_.shrunk = {steps_before, steps_in(mismatch.path), shrunk.tests, shrunk.minimal,
                        commands};
      return absl::OkStatus();
    }
    return runtime_failure(
        "the oracle or the model does not repeat itself: a divergence did not show when recorded");
  }

  // A trace needs a step, even if the sides differ at the reset.
  absl::StatusOr<std::vector<Command>> commands_for(const Mismatch& mismatch) {
    if (!mismatch.path.empty()) return pool_.commands_for(mismatch.path);
    std::vector<Command> commands = options_.alphabet;
    for (Player* side : {&pairs_.front().oracle(), &pairs_.front().model()}) {
      if (!commands.empty() || !side->session().hello().can("legal")) continue;
      LOCKSTEP_TRY(side->reset());
      LOCKSTEP_ASSIGN(commands, side->session().legal());
    }
    if (commands.empty()) return bad_input("no command is legal at the start");
    commands.resize(1);
    return commands;
  }

  CommandPool pool_;
  std::optional<ModelSearch> model_search_;
  Context context_;
  const CompareOptions& options_;
  CompareResult& result_;
  std::vector<RuntimePair> pairs_;
};

}  // namespace
}  // namespace compare

CompareResult compare_runtimes(const Runtime& model, const Runtime& oracle,
                               const CompareOptions& options, const std::string& trace) {
  CompareResult result;
  result.replay.runtime = model.spelling();
  result.replay.ignored = options.mask.left_out();
  result.oracle = oracle.spelling();
  result.start = options.start;
  result.replay.error = compare::Comparer(model, oracle, options, result).run(trace);
  if (!result.replay.error.ok()) result.replay.verdict = Verdict::error;
  return result;
}

}  // namespace lockstep
