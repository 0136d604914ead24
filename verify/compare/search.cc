#include "verify/compare/search.h"

#include <algorithm>
#include <atomic>
#include <set>

#include "base/cat.h"
#include "base/os/workers.h"
#include "base/text.h"
#include "verify/compare/chooser.h"
#include "verify/compare/corpus.h"
#include "verify/compare/coverage_recorder.h"

namespace lockstep::compare {
namespace {

constexpr std::uint64_t kRoundSteps = 4096;
// A short round may hold only candidates at whose end the game is over.
constexpr int kMaxIdleRounds = 32;
// The random play after a candidate. An oracle without checkpoints pays for the whole candidate
// each time.
constexpr std::uint64_t kTailSteps = 24;
constexpr std::uint64_t kLongTailSteps = 256;
constexpr std::uint64_t kUnguidedTailSteps = 2048;
constexpr std::uint64_t kUnguidedJobsPerRound = 32;
// Steps explored for each one compared, and at most before the first.
constexpr std::uint64_t kCompiledEffort = 20;
constexpr std::uint64_t kExternalEffort = 1;
constexpr std::uint64_t kCompiledHeadStartRounds = 4;

struct Job {
  Candidate candidate;
  std::uint64_t budget = 0;  // For the candidate's new steps and then the tail.
  std::uint64_t seed = 0;
};

struct JobResult {
  absl::Status status;
  std::optional<Mismatch> mismatch;
  std::uint64_t steps = 0;
  std::uint64_t hashed_steps = 0;
  std::uint64_t stateless_steps = 0;
  CoverageRecorder coverage;
  ComparisonGaps gaps;
  std::string unlisted;
};

// Plays one job on one pair.
class JobRun {
 public:
  JobRun(const Context& context, RuntimePair& pair, const Job& job, JobResult& result,
         std::function<bool()> should_stop)
      : context_(context),
        pair_(pair),
        job_(job),
        result_(result),
        should_stop_(std::move(should_stop)),
        random_(job.seed),
        path_(job.candidate.path) {}

  absl::Status run() {
    const std::uint64_t known = job_.candidate.known_steps;
    const auto observer = [&](std::uint64_t step, const Command& command) {
      if (step > known) count(command);
      return goes_on();
    };
    LOCKSTEP_ASSIGN(result_.mismatch, pair_.play(path_, known, observer));
    if (goes_on()) LOCKSTEP_TRY(play_disputed_command());
    return goes_on() ? play_tail() : absl::OkStatus();
  }

 private:
  [[nodiscard]] bool goes_on() const {
    return !result_.mismatch && result_.steps < job_.budget && !should_stop_();
  }

  void count(const Command& command) {
    ++result_.steps;
    if (pair_.state_compared()) ++result_.hashed_steps;
    const Reply& expected = pair_.oracle().reply();
    if (expected.ok() && pair_.actual().ok()) {
      result_.coverage.add(command, expected, pair_.actual());
      result_.gaps.observe(expected, pair_.actual(), context_.options.mask);
      if (!expected.has_state()) ++result_.stateless_steps;
    }
  }

  absl::Status step(const Command* command) {
    LOCKSTEP_ASSIGN(const bool agreed, pair_.step(command));
    append_step(path_, command);
    count(*command);
    if (!agreed) result_.mismatch = pair_.mismatch(path_);
    return absl::OkStatus();
  }

  // Playing what the model allows would never show that it allows too little.
  absl::Status play_disputed_command() {
    Session& model = pair_.model().session();
    Session& oracle = pair_.oracle().session();
    if (context_.options.unguided || !context_.options.alphabet.empty() ||
        !model.hello().can("legal") || !oracle.hello().can("legal")) {
      return absl::OkStatus();
    }
    LOCKSTEP_ASSIGN(const std::vector<Command> allowed, model.legal());
    LOCKSTEP_ASSIGN(const std::vector<Command> expected, oracle.legal());
    if (allowed == expected) return absl::OkStatus();
    std::vector<const Command*> disputed = missing_from(allowed, expected);
    const bool oracle_lists_it = !disputed.empty();
    if (!oracle_lists_it) disputed = missing_from(expected, allowed);
    if (disputed.empty()) return absl::OkStatus();
    const Command* command = random_.pick(disputed);
    LOCKSTEP_TRY(step(command));
    if (!result_.mismatch) {
      result_.unlisted = cat("only the ", oracle_lists_it ? "oracle" : "model", " lists ",
                             command->name, " ", command->args);
    }
    return absl::OkStatus();
  }

  std::vector<const Command*> missing_from(const std::vector<Command>& list,
                                           const std::vector<Command>& wanted) {
    std::set<const Command*> listed;
    for (const Command& command : list) listed.insert(context_.pool.move_for(command).command);
    std::vector<const Command*> missing;
    for (const Command& command : wanted) {
      const Command* single = context_.pool.move_for(command).command;
      if (!listed.contains(single)) missing.push_back(single);
    }
    return missing;
  }

  absl::Status play_tail() {
    const bool model_lists = pair_.model().session().hello().can("legal");
    Chooser chooser(context_, model_lists ? pair_.model() : pair_.oracle(), random_.next());
    while (goes_on()) {
      LOCKSTEP_ASSIGN(const std::optional<Move> move, chooser.next());
      if (!move) break;
      for (std::uint32_t held = 0; held < move->hold && goes_on(); ++held) {
        LOCKSTEP_TRY(step(move->command));
        const bool is_refused = !pair_.oracle().reply().ok();
        if (is_refused && held == 0) chooser.refused();
        if (is_refused || pair_.oracle().state().is_over()) break;
      }
    }
    return absl::OkStatus();
  }

  const Context& context_;
  RuntimePair& pair_;
  const Job& job_;
  JobResult& result_;
  std::function<bool()> should_stop_;
  Random random_;
  Path path_;
};

class Search {
 public:
  Search(const Context& context, std::vector<RuntimePair>& pairs, SearchTally& tally)
      : context_(context),
        options_(context.options),
        pairs_(pairs),
        tally_(tally),
        deadline_(options_.max_time),
        budget_(options_.steps.value_or(options_.max_time ? UINT64_MAX
                                                          : CompareOptions::kDefaultSteps)),
        random_(mixed(context.options.search_seed, 2)) {
    for (const Command& command : options_.opening) {
      opening_.push_back(context.pool.move_for(command));
    }
  }

  absl::StatusOr<std::optional<Mismatch>> run() {
    LOCKSTEP_ASSIGN(std::optional<Mismatch> mismatch, pairs_.front().play(opening_));
    if (mismatch && mismatch->alternative) {
      return bad_input(cat("the search cannot start there: on step ", steps_in(mismatch->path),
                           " the oracle does as scenario ", *mismatch->alternative, " does"));
    }
    if (mismatch) return mismatch;
    open_corpus();
    int idle_rounds = 0;
    while (tally_.steps < budget_ && idle_rounds < kMaxIdleRounds && !deadline_.passed()) {
      const std::uint64_t steps_before = tally_.steps;
      LOCKSTEP_ASSIGN(const std::vector<Job> jobs, plan_round());
      LOCKSTEP_ASSIGN(mismatch, play_round(jobs));
      if (mismatch) return mismatch;
      idle_rounds = tally_.steps == steps_before ? idle_rounds + 1 : 0;
      context_.say(cat("compared ", counted(tally_.steps, "step"), ", reached ",
                       counted(tally_.coverage.content.seen.size(), "content id")));
    }
    if (tally_.steps == 0 && !deadline_.passed()) {
      return bad_input("there is nothing to compare: no command is legal at the start");
    }
    return std::nullopt;
  }

 private:
  // A model that cannot list its commands cannot play alone.
  void open_corpus() {
    Player& model = pairs_.front().model();
    const bool has_commands = model.session().hello().can("legal") || !options_.alphabet.empty();
    if (!options_.unguided && has_commands) corpus_.emplace(context_, model, opening_);
  }

  absl::Status explore(std::uint64_t round_steps) {
    const bool is_compiled = context_.model.compiled() != nullptr;
    const std::uint64_t effort =
        options_.explore.value_or(is_compiled ? kCompiledEffort : kExternalEffort);
    const std::uint64_t rounds = is_compiled && tally_.steps == 0 ? kCompiledHeadStartRounds : 1;
    LOCKSTEP_TRY(corpus_->explore(round_steps * effort * rounds, deadline_));
    tally_.explored_steps = corpus_->steps_played();
    return absl::OkStatus();
  }

  Job plan_job() {
    const std::uint64_t opening_steps = steps_in(opening_);
    if (!corpus_) return {{opening_, opening_steps}, kUnguidedTailSteps, random_.next()};
    Candidate candidate = corpus_->next_candidate();
    const std::uint64_t depth = steps_in(candidate.path);
    std::uint64_t tail = kTailSteps;
    if (!pairs_.front().oracle().can_restore()) {
      candidate.known_steps = opening_steps;
      tail = std::max(random_.one_in(4) ? kLongTailSteps : kTailSteps, depth);
    }
    const std::uint64_t budget = depth - candidate.known_steps + tail;
    return {std::move(candidate), budget, random_.next()};
  }

  absl::StatusOr<std::vector<Job>> plan_round() {
    const std::uint64_t left = budget_ - tally_.steps;
    const std::uint64_t round_steps =
        std::min(left, corpus_ ? kRoundSteps : kUnguidedTailSteps * kUnguidedJobsPerRound);
    // Games that end leave part of a round unplayed, which has been explored for already.
    if (corpus_ && tally_.steps >= explored_until_) {
      LOCKSTEP_TRY(explore(round_steps));
      explored_until_ = tally_.steps + round_steps;
    }
    std::vector<Job> jobs;
    for (std::uint64_t planned = 0; planned < round_steps;) {
      Job& job = jobs.emplace_back(plan_job());
      job.budget = std::min(job.budget, left - planned);
      planned += job.budget;
    }
    return jobs;
  }

  absl::StatusOr<std::optional<Mismatch>> play_round(const std::vector<Job>& jobs) {
    std::vector<JobResult> results(jobs.size());
    std::atomic<std::size_t> next = 0;
    std::atomic<std::size_t> first_failed = jobs.size();
    for_each_in_parallel(pairs_.size(), options_.workers, [&](std::size_t worker) {
      for (std::size_t at = next++; at < first_failed && !deadline_.passed(); at = next++) {
        JobResult& result = results[at];
        const auto should_stop = [&] { return at > first_failed || deadline_.passed(); };
        result.status = JobRun(context_, pairs_[worker], jobs[at], result, should_stop).run();
        if (result.status.ok() && (!result.mismatch || result.mismatch->alternative)) continue;
        std::size_t failed = first_failed;
        while (at < failed && !first_failed.compare_exchange_weak(failed, at)) {
        }
      }
    });
    return judge(results);
  }

  absl::StatusOr<std::optional<Mismatch>> judge(std::vector<JobResult>& results) {
    for (JobResult& result : results) {
      tally_.steps += result.steps;
      tally_.hashed_steps += result.hashed_steps;
      tally_.stateless_steps += result.stateless_steps;
      tally_.gaps.merge(result.gaps);
      if (tally_.unlisted.empty()) tally_.unlisted = result.unlisted;
      tally_.coverage.merge(result.coverage.report());
      LOCKSTEP_TRY(result.status);
      if (!result.mismatch) continue;
      if (!result.mismatch->alternative) return std::move(result.mismatch);
      // With no new step, it is one that an earlier job has met.
      if (result.steps > 0) ++tally_.alternative_steps[*result.mismatch->alternative];
    }
    return std::nullopt;
  }

  const Context& context_;
  const CompareOptions& options_;
  std::vector<RuntimePair>& pairs_;
  SearchTally& tally_;
  Deadline deadline_;
  std::uint64_t budget_;
  Random random_;
  Path opening_;
  std::optional<Corpus> corpus_;
  std::uint64_t explored_until_ = 0;
};

}  // namespace

absl::StatusOr<std::optional<Mismatch>> search(const Context& context,
                                               std::vector<RuntimePair>& pairs,
                                               SearchTally& tally) {
  return Search(context, pairs, tally).run();
}

}  // namespace lockstep::compare
