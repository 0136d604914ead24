#include "verify/compare/compare.h"

#include <algorithm>
#include <cstdio>

#include "base/cat.h"
#include "base/compressed_file.h"
#include "base/os/file.h"
#include "base/os/host.h"
#include "base/os/workers.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "oracle/model/compiled_game.h"
#include "replay/drive/described_commands.h"
#include "replay/judge/comparison.h"
#include "replay/probes/probes.h"
#include "verify/compare/search.h"
#include "verify/compare/shrink/confirm.h"
#include "verify/compare/shrink/shrinker.h"

namespace lockstep {
namespace compare {
namespace {

absl::Status copy_draft(const std::string& draft, const std::string& trace) {
  LOCKSTEP_ASSIGN(const std::string bytes, read_file(draft, SIZE_MAX));
  LOCKSTEP_ASSIGN(CompressedFile file, CompressedFile::create(trace));
  LOCKSTEP_TRY(file.write(bytes));
  return file.commit();
}

// More steps than one in this many that only an alternative explains are no rare race.
constexpr std::uint64_t kStepsPerAlternative = 20;
constexpr std::uint64_t kRestoreProbeSteps = 100;
// A large state gets fewer of them, since each is saved, restored and hashed many times over.
constexpr std::uint64_t kLeastRestoreProbeSteps = 4;
constexpr std::uint64_t kRestoreProbeBytes = std::uint64_t{4} << 20;
constexpr std::chrono::milliseconds kLeastTimeToConfirm = std::chrono::seconds(3);

// One comparison, from starting the runtimes to writing the trace.
class Comparer {
 public:
  Comparer(const Runtime& model, const Runtime& oracle, CompareOptions& options,
           CompareResult& result)
      : control_(std::make_shared<RunControl>()),
        pool_(model, oracle),
        context_{*control_,
                 model.controlled_by(control_),
                 oracle.controlled_by(control_),
                 options,
                 pool_,
                 options.start},
        options_(options),
        result_(result),
        tally_(options.mask) {
    context_.shared_keys = tally_.gaps.shared_keys();
    if (options.max_time) control_->set_deadline(deadline_in(*options.max_time));
  }

  void run(const std::string& trace) {
    const absl::Status status = search_and_examine(trace);
    ReplayResult& replay = result_.replay;
    if (!absl::IsCancelled(status)) replay.error = status;
    for (Caveat& caveat : tally_.gaps.caveats("the oracle", "the model")) {
      replay.add_caveat(std::move(caveat));
    }
    for (Caveat& caveat : control_->caveats()) replay.add_caveat(std::move(caveat));
    replay.conclude(replay.hashed_frames > 0);
  }

 private:
  absl::StatusOr<std::optional<Counterexample>> prepare_and_search() {
    LOCKSTEP_TRY(prepare());
    return search(context_, pairs_, tally_);
  }

  absl::Status search_and_examine(const std::string& trace) {
    auto found = prepare_and_search();
    result_.replay.frames = tally_.steps;
    result_.replay.hashed_frames = tally_.hashed_steps;
    result_.explored_steps = tally_.explored_steps;
    result_.alternative_steps = tally_.alternative_steps;
    result_.coverage.merge(tally_.coverage);
    std::erase_if(result_.coverage.ranges,
                  [&](const auto& range) { return !options_.mask.counts(range.first); });
    if (!absl::IsCancelled(found.status())) LOCKSTEP_TRY(found.status());
    if (!found.value_or(std::nullopt)) return conclude_agreement();
    // Beside the trace, which names a scenario file by the way from its own folder.
    const std::string draft = cat(trace, ".", own_process_id(), ".draft");
    absl::Status status = examine(**std::move(found), draft);
    if (status.ok()) status = copy_draft(draft, trace);
    std::remove(draft.c_str());
    std::remove(partial_trace_path(draft).c_str());
    return status;
  }

  absl::Status open_pairs() {
    unsigned workers = options_.workers;
    if (workers == 0) {
      workers = context_.oracle.traits().copies_within(
          context_.model.traits().copies_within(std::min(available_processors(), 8U)));
    }
    while (pairs_.size() < workers) {
      LOCKSTEP_ASSIGN(RuntimePair pair, RuntimePair::open(context_, true));
      pairs_.push_back(std::move(pair));
    }
    return absl::OkStatus();
  }

  // Whether marks on this side can be trusted. One that cannot only costs time.
  absl::StatusOr<bool> restores(const Runtime& side, const Hello& hello) {
    if (!options_.restore || !hello.can("save") || !hello.can("restore")) return false;
    const std::uint64_t steps =
        std::clamp<std::uint64_t>(kRestoreProbeBytes / (context_.state_bytes + 1),
                                  kLeastRestoreProbeSteps, kRestoreProbeSteps);
    LOCKSTEP_ASSIGN(const std::optional<std::string> doubt,
                    doubt_about_restore(side, context_.start, options_.alphabet, steps));
    if (doubt) {
      control_->add(
          {Caveat::Kind::skipped, cat(side.spelling(), ": its restore was not used: ", *doubt)});
    }
    return !doubt;
  }

  // Done before fresh copies start, since a runtime on a socket may serve only one at a time.
  absl::Status close_pairs() {
    // Together, since each copy may take seconds to end.
    std::vector<absl::Status> closed(2 * pairs_.size());
    for_each_in_parallel(closed.size(), static_cast<unsigned>(closed.size()), [&](std::size_t at) {
      RuntimePair& pair = pairs_[at / 2];
      closed[at] = (at % 2 == 0 ? pair.model() : pair.oracle()).cursor().close();
    });
    pairs_.clear();
    for (const absl::Status& status : closed) LOCKSTEP_TRY(status);
    return absl::OkStatus();
  }

  static absl::StatusOr<Hello> hello_of(const Runtime& runtime) {
    LOCKSTEP_ASSIGN(Session session, runtime.start());
    LOCKSTEP_TRY(session.close());
    return session.hello();
  }

  absl::Status find_alphabet() {
    for (const Runtime* side : {&context_.model, &context_.oracle}) {
      if (!options_.alphabet.empty()) break;
      LOCKSTEP_ASSIGN(Session session, side->start());
      LOCKSTEP_ASSIGN(options_.alphabet, described_commands(session, context_.start));
      LOCKSTEP_TRY(session.close());
    }
    if (!options_.alphabet.empty()) return absl::OkStatus();
    return bad_input("neither runtime lists its legal commands; give some with --alphabet FILE");
  }

  absl::Status measure_state() {
    LOCKSTEP_ASSIGN(Cursor cursor, Cursor::open(context_.model, {context_.start}));
    LOCKSTEP_TRY(cursor.reset());
    context_.state_bytes = cursor.state().values.size();
    return cursor.close();
  }

  absl::Status prepare() {
    LOCKSTEP_ASSIGN(const Hello model, hello_of(context_.model));
    LOCKSTEP_ASSIGN(const Hello oracle, hello_of(context_.oracle));
    if (context_.start.scenario.empty()) {
      const std::vector<std::string>& listed = (model.scenarios.empty() ? oracle : model).scenarios;
      if (listed.empty())
        return bad_input("neither runtime lists a scenario; name one with --scenario");
      context_.start.scenario = listed.front();
    }
    result_.start = context_.start;
    if (!model.can("legal") && !oracle.can("legal")) LOCKSTEP_TRY(find_alphabet());
    LOCKSTEP_TRY(measure_state());
    LOCKSTEP_ASSIGN(context_.model_restores, restores(context_.model, model));
    LOCKSTEP_ASSIGN(context_.oracle_restores, restores(context_.oracle, oracle));
    LOCKSTEP_TRY(open_pairs());
    LOCKSTEP_TRY(declare_coverage());
    if (const CompiledGame* game = context_.model.compiled(); game && options_.alternatives) {
      LOCKSTEP_ASSIGN(context_.alternatives, Alternatives::of(*game, context_.start, oracle));
    }
    return make_model_search();
  }

  absl::Status make_model_search() {
    const CompiledGame* game = context_.model.compiled();
    if (game == nullptr || !options_.alphabet.empty()) return absl::OkStatus();
    LOCKSTEP_ASSIGN(const auto model, game->load(context_.start.scenario));
    context_.model_search =
        &model_search_.emplace(model, context_.start.seed, pool_, options_.steps);
    return absl::OkStatus();
  }

  // Adds what either side declares, as missed unless it was seen.
  absl::Status declare_coverage() {
    CoverageReport declared;
    for (const Command& command : options_.alphabet) declared.commands.missed.insert(command.name);
    for (PathCursor* side : {&pairs_.front().model(), &pairs_.front().oracle()}) {
      LOCKSTEP_TRY(side->cursor().reset());
      LOCKSTEP_ASSIGN(const ScenarioInfo info, side->cursor().session().describe());
      for (const Command& command : info.commands) declared.commands.missed.insert(command.name);
      declared.content.missed.insert(info.content.begin(), info.content.end());
      if (info.has_goal.value_or(false)) declared.endings.missed.insert("won");
    }
    for (const CompiledGame* game : {context_.model.compiled(), context_.oracle.compiled()}) {
      if (game == nullptr) continue;
      LOCKSTEP_ASSIGN(const auto model, game->load(context_.start.scenario));
      const GameDescription& description = model->description();
      for (const Signature& one : description.events) declared.events.missed.insert(one.name);
    }
    result_.coverage.merge(declared);
    return absl::OkStatus();
  }

  void add_alternative_caveat() {
    std::uint64_t let_pass = 0;
    for (const auto& [scenario, steps] : tally_.alternative_steps) let_pass += steps;
    if (let_pass == 0) return;
    const bool are_many = let_pass * kStepsPerAlternative > tally_.steps + tally_.opening_steps;
    control_->add(
        {Caveat::Kind::let_through,
         cat("on ", counted(let_pass, "step"), " the oracle did as an alternative scenario does",
             are_many ? cat(", which is more than one in ", kStepsPerAlternative) : ""),
         are_many});
  }

  absl::Status conclude_agreement() {
    const auto no_pass = [&](Caveat::Kind kind, std::string text) {
      control_->add({kind, std::move(text), true});
    };
    LOCKSTEP_TRY(close_pairs());
    if (control_->is_interrupted()) no_pass(Caveat::Kind::cut_short, "the search was interrupted");
    if (tally_.steps == 0) {
      no_pass(Caveat::Kind::cut_short,
              cat(control_->is_interrupted() ? "it ended" : "the time ran out",
                  " before any step was compared"));
    } else if (tally_.coverage.commands.seen.empty()) {
      no_pass(Caveat::Kind::skipped, "both sides refused every command");
    } else if (tally_.stateless_steps > 0) {
      no_pass(Caveat::Kind::skipped,
              cat("the oracle gave no state on ", counted(tally_.stateless_steps, "step")));
    } else if (tally_.hashed_steps == 0) {
      return bad_input(R"(--only, --ignore or "volatile" leave no part of the state to compare)");
    }
    add_alternative_caveat();
    if (!tally_.unlisted.empty() && options_.mask.counts("/@legal")) {
      control_->add({Caveat::Kind::let_through,
                     cat("the lists of legal commands differ, so traversals will too: ",
                         excerpt(tally_.unlisted, 300), ", though both answer it alike")});
    }
    return absl::OkStatus();
  }

  // What was seen stands, even if the run must stop before it has been confirmed.
  absl::Status examine(Counterexample counterexample, const std::string& draft) {
    if (options_.shrinks_past_max_time) control_->set_deadline(Deadline::max());
    const std::uint64_t steps_before = steps_in(counterexample.path);
    absl::Status status = shrink_and_confirm(counterexample, draft);
    if (!absl::IsCancelled(status)) return status;
    const Path path = pool_.regrouped(counterexample.path, false);
    result_.replay.divergence = compare_replies(counterexample.expected, counterexample.actual,
                                                options_.mask, {}, context_.shared_keys)
                                    .divergence;
    result_.replay.divergence->command_sequence = path.size();
    result_.shrunk = {steps_before, path.size(), 0, false, pool_.commands_for(path), false};
    control_->add({Caveat::Kind::cut_short,
                   "the run had to stop before the divergence was confirmed, so no trace was "
                   "written; --json lists its commands"});
    return status;
  }

  absl::Status shrink_and_confirm(Counterexample& counterexample, const std::string& draft) {
    const std::uint64_t steps_before = steps_in(counterexample.path);
    context_.say(cat("found a divergence ", counted(steps_before, "step"), " from the reset"));
    const bool restored = context_.model_restores || context_.oracle_restores;
    const Deadline end = control_->deadline();
    for (const bool with_holds : {true, false}) {
      LOCKSTEP_TRY(open_pairs());
      LOCKSTEP_ASSIGN(Shrunk shrunk, shrink(context_, pairs_, counterexample, with_holds));
      counterexample = std::move(shrunk.counterexample);
      if (end != Deadline::max() && options_.max_time) {
        control_->set_deadline(
            std::max(end, deadline_in(std::max(kLeastTimeToConfirm, *options_.max_time / 10))));
      }
      LOCKSTEP_ASSIGN(const std::vector<Command> commands, commands_for(counterexample));
      LOCKSTEP_TRY(close_pairs());
      LOCKSTEP_ASSIGN(const auto notes, confirm(context_, counterexample, restored));
      LOCKSTEP_ASSIGN(auto divergence,
                      record_counterexample(context_, counterexample, commands, draft));
      if (!divergence) continue;
      if (!with_holds) {
        control_->add(
            {Caveat::Kind::let_through,
             "the sides did not play a hold as that many single steps, so the trace has none"});
      }
      divergence->notes.insert(divergence->notes.end(), notes.begin(), notes.end());
      result_.replay.divergence = std::move(divergence);
      result_.shrunk = {steps_before, steps_in(counterexample.path), shrunk.tests, shrunk.minimal,
                        commands};
      return absl::OkStatus();
    }
    return runtime_failure(
        "the oracle or the model does not repeat itself: a divergence did not show when recorded");
  }

  // A trace needs a step, even if the sides differ at the reset.
  absl::StatusOr<std::vector<Command>> commands_for(const Counterexample& counterexample) {
    if (!counterexample.path.empty()) return pool_.commands_for(counterexample.path);
    std::vector<Command> commands = options_.alphabet;
    for (PathCursor* side : {&pairs_.front().oracle(), &pairs_.front().model()}) {
      if (!commands.empty() || !side->hello().can("legal")) continue;
      LOCKSTEP_TRY(side->reset());
      LOCKSTEP_ASSIGN(commands, side->cursor().legal());
    }
    if (commands.empty()) return bad_input("no command is legal at the start");
    commands.resize(1);
    return commands;
  }

  std::shared_ptr<RunControl> control_;
  CommandPool pool_;
  std::optional<ModelSearch> model_search_;
  Context context_;
  CompareOptions& options_;
  CompareResult& result_;
  SearchTally tally_;
  std::vector<RuntimePair> pairs_;
};

}  // namespace
}  // namespace compare

CompareResult compare_runtimes(const Runtime& model, const Runtime& oracle,
                               const CompareOptions& options, const std::string& trace) {
  CompareResult result;
  result.replay.runtime = model.spelling();
  result.replay.ignored = options.mask.left_out();
  result.replay.caveats = caveats_of(options.mask);
  result.oracle = oracle.spelling();
  result.start = options.start;
  CompareOptions completed = options;
  compare::Comparer(model, oracle, completed, result).run(trace);
  return result;
}

}  // namespace lockstep
