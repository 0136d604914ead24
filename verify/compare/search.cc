#include "verify/compare/search.h"

#include <algorithm>
#include <atomic>
#include <set>

#include "base/cat.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "verify/compare/chooser.h"
#include "verify/compare/corpus.h"
#include "verify/compare/coverage_recorder.h"

namespace lockstep::compare {
namespace {

constexpr std::uint64_t kRoundSteps = 4096;
constexpr std::chrono::seconds kSettlingTime{2};
// A short round may hold only candidates at whose end the game is over.
constexpr int kMaxIdleRounds = 32;
// The random play after a candidate. An oracle without a restore pays for the whole candidate
// each time.
constexpr std::uint64_t kTailSteps = 24;
constexpr std::uint64_t kLongTailSteps = 256;
constexpr std::uint64_t kUnguidedTailSteps = 2048;
constexpr std::uint64_t kUnguidedJobsPerRound = 32;
// Steps explored for each one compared, and at most before the first.
constexpr std::uint64_t kCompiledEffort = 20;
constexpr std::uint64_t kExternalEffort = 1;
constexpr std::uint64_t kCompiledHeadStartRounds = 4;
// With larger values a model's step is no longer far cheaper than the oracle's, so it explores
// less.
constexpr std::uint64_t kSmallStateBytes = 16 << 10;

struct Job {
  Candidate candidate;
  std::uint64_t budget = 0;  // For the candidate's new steps and then the tail.
  std::uint64_t seed = 0;
};

struct JobResult {
  explicit JobResult(const FieldMask& mask) : gaps(mask) {}

  absl::Status status;
  std::optional<Counterexample> counterexample;
  std::uint64_t steps = 0;
  std::uint64_t hashed_steps = 0;
  std::uint64_t stateless_steps = 0;
  CoverageRecorder coverage;
  ComparisonGaps gaps;
  std::map<KeySet, Path> doubts;  // The first step in doubt for each key.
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
      if (step > known) count(command, step);
      return goes_on();
    };
    LOCKSTEP_ASSIGN(result_.counterexample, pair_.play(path_, known, observer));
    if (goes_on()) LOCKSTEP_TRY(play_disputed_command());
    return goes_on() ? play_tail() : absl::OkStatus();
  }

 private:
  [[nodiscard]] bool goes_on() const {
    return !result_.counterexample && result_.steps < job_.budget && !should_stop_();
  }

  void count(const Command& command, std::uint64_t step) {
    ++result_.steps;
    if (pair_.state_compared()) ++result_.hashed_steps;
    const Reply& expected = pair_.oracle().reply();
    if (expected.ok() && pair_.actual().ok()) {
      result_.coverage.add(command, expected, pair_.actual());
      const KeySet doubted =
          result_.gaps.observe(expected, pair_.actual(), true, pair_.compared_keys());
      if (doubted != 0) append_steps(result_.doubts[doubted], path_, step);
      if (!expected.has_state()) ++result_.stateless_steps;
    }
  }

  absl::Status step(const Command* command) {
    LOCKSTEP_ASSIGN(const bool agreed, pair_.step(command));
    append_step(path_, command);
    count(*command, steps_in(path_));
    if (!agreed) result_.counterexample = pair_.counterexample(path_);
    return absl::OkStatus();
  }

  // Playing what the model allows would never show that it allows too little.
  absl::Status play_disputed_command() {
    Cursor& model = pair_.model().cursor();
    Cursor& oracle = pair_.oracle().cursor();
    if (context_.options.unguided || !context_.options.alphabet.empty() ||
        !model.hello().can("legal") || !oracle.hello().can("legal")) {
      return absl::OkStatus();
    }
    if (oracle.hello().can("sample") || model.hello().can("sample")) return play_oracle_sample();
    LOCKSTEP_ASSIGN(const std::vector<Command> allowed, model.legal());
    LOCKSTEP_ASSIGN(const std::vector<Command> expected, oracle.legal());
    if (allowed == expected) return absl::OkStatus();
    std::vector<const Command*> disputed = missing_from(allowed, expected);
    const bool oracle_lists_it = !disputed.empty();
    if (!oracle_lists_it) disputed = missing_from(expected, allowed);
    if (disputed.empty()) return absl::OkStatus();
    const Command* command = random_.pick(disputed);
    LOCKSTEP_TRY(step(command));
    if (!result_.counterexample) {
      result_.unlisted = cat("only the ", oracle_lists_it ? "oracle" : "model", " lists ",
                             command->name, " ", command->args);
    }
    return absl::OkStatus();
  }

  // Samples cannot be held against each other, so the model is tried on one of the oracle's.
  absl::Status play_oracle_sample() {
    LOCKSTEP_ASSIGN(const std::vector<Command> sample,
                    pair_.oracle().cursor().session().sample_legal(random_.next()));
    if (sample.empty()) return absl::OkStatus();
    return step(context_.pool.move_for(sample[random_.below(sample.size())]).command);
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
    const bool model_lists = pair_.model().hello().can("legal");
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
  Search(Context& context, std::vector<RuntimePair>& pairs, SearchTally& tally)
      : context_(context),
        options_(context.options),
        pairs_(pairs),
        tally_(tally),
        deadline_(context.control, Deadline::max()),
        budget_(options_.steps.value_or(options_.max_time ? UINT64_MAX
                                                          : CompareOptions::kDefaultSteps)),
        random_(mixed(context.options.search_seed, 2)) {
    for (const Command& command : options_.opening) {
      opening_.push_back(context.pool.move_for(command));
    }
  }

  absl::StatusOr<std::optional<Counterexample>> run() {
    LOCKSTEP_ASSIGN(std::optional<Counterexample> counterexample, play_opening());
    if (counterexample && counterexample->alternative) {
      return bad_input(cat("the search cannot start there: on step ",
                           steps_in(counterexample->path), " the oracle does as scenario ",
                           *counterexample->alternative, " does"));
    }
    if (counterexample) return counterexample;
    open_corpus();
    int idle_rounds = 0;
    while (tally_.steps < budget_ && idle_rounds < kMaxIdleRounds && !deadline_.passed()) {
      const std::uint64_t steps_before = tally_.steps;
      LOCKSTEP_ASSIGN(const std::vector<Job> jobs, plan_round());
      LOCKSTEP_ASSIGN(counterexample, play_round(jobs));
      if (counterexample) return counterexample;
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
  absl::StatusOr<std::optional<Counterexample>> play_opening() {
    RuntimePair& pair = pairs_.front();
    const auto observer = [&](std::uint64_t step, const Command&) {
      const KeySet doubted =
          tally_.gaps.observe(pair.oracle().reply(), pair.actual(), true, pair.compared_keys());
      if (doubted != 0) append_steps(doubts_[doubted], opening_, step);
      ++tally_.opening_steps;
      return true;
    };
    LOCKSTEP_ASSIGN(auto found, pair.play(opening_, UINT64_MAX, observer));
    return found ? found : settle_doubts();
  }

  // A model that cannot list its commands cannot play alone.
  void open_corpus() {
    PathCursor& model = pairs_.front().model();
    const bool has_commands = model.hello().can("legal") || !options_.alphabet.empty();
    if (!options_.unguided && has_commands) corpus_.emplace(context_, model, opening_);
  }

  absl::Status explore(std::uint64_t round_steps) {
    const bool is_compiled = context_.model.traits().in_process;
    const std::uint64_t weight = context_.state_bytes / kSmallStateBytes + 1;
    const auto lightened = [&](std::uint64_t most) { return (most + weight - 1) / weight; };
    const std::uint64_t effort =
        options_.explore.value_or(is_compiled ? lightened(kCompiledEffort) : kExternalEffort);
    const std::uint64_t rounds =
        is_compiled && tally_.steps == 0 ? lightened(kCompiledHeadStartRounds) : 1;
    // On a slow model, exploring must leave most of the time for comparing.
    const Deadline now = std::chrono::steady_clock::now();
    const Deadline end = context_.control.deadline();
    const bool is_limited = end != Deadline::max();
    const TimeBudget share(context_.control, is_limited ? now + (end - now) / 3 : end);
    LOCKSTEP_TRY(corpus_->explore(round_steps * effort * rounds, share));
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

  absl::StatusOr<std::optional<Counterexample>> play_round(const std::vector<Job>& jobs) {
    std::vector<JobResult> results(jobs.size(), JobResult(options_.mask));
    std::atomic<std::size_t> next = 0;
    std::atomic<std::size_t> first_failed = jobs.size();
    for_each_in_parallel(
        pairs_.size(), static_cast<unsigned>(pairs_.size()), [&](std::size_t worker) {
          for (std::size_t at = next++; at < first_failed && !deadline_.passed(); at = next++) {
            JobResult& result = results[at];
            const auto should_stop = [&] { return at > first_failed || deadline_.passed(); };
            result.status = JobRun(context_, pairs_[worker], jobs[at], result, should_stop).run();
            if (result.status.ok() &&
                (!result.counterexample || result.counterexample->alternative))
              continue;
            std::size_t failed = first_failed;
            while (at < failed && !first_failed.compare_exchange_weak(failed, at)) {
            }
          }
        });
    return judge(results);
  }

  absl::StatusOr<std::optional<Counterexample>> judge(std::vector<JobResult>& results) {
    for (JobResult& result : results) {
      tally_.steps += result.steps;
      tally_.hashed_steps += result.hashed_steps;
      tally_.stateless_steps += result.stateless_steps;
      tally_.gaps.merge(result.gaps);
      doubts_.merge(result.doubts);
      if (tally_.unlisted.empty()) tally_.unlisted = result.unlisted;
      tally_.coverage.merge(result.coverage.report());
      if (!absl::IsCancelled(result.status)) LOCKSTEP_TRY(result.status);
      if (!result.counterexample) continue;
      if (!result.counterexample->alternative) return std::move(result.counterexample);
      // With no new step, it is one that an earlier job has met.
      if (result.steps > 0) ++tally_.alternative_steps[*result.counterexample->alternative];
    }
    return settle_doubts();
  }

  // Once a side has given a key, the steps on which it left that key out are judged again.
  absl::StatusOr<std::optional<Counterexample>> settle_doubts() {
    context_.shared_keys = tally_.gaps.shared_keys();
    for (auto doubt = doubts_.begin(); doubt != doubts_.end();) {
      if ((doubt->first & context_.shared_keys) == 0) {
        ++doubt;
        continue;
      }
      // Marks were made on the belief that the sides agreed there, so these start afresh.
      context_.control.set_deadline(
          std::max(context_.control.deadline(), deadline_in(kSettlingTime)));
      for (RuntimePair& pair : pairs_) LOCKSTEP_TRY(pair.forget_marks());
      LOCKSTEP_ASSIGN(auto found, pairs_.front().play(doubt->second));
      if (found && !found->alternative) return found;
      doubt = doubts_.erase(doubt);
    }
    return std::nullopt;
  }

  Context& context_;
  const CompareOptions& options_;
  std::vector<RuntimePair>& pairs_;
  SearchTally& tally_;
  TimeBudget deadline_;
  std::uint64_t budget_;
  Random random_;
  Path opening_;
  std::map<KeySet, Path> doubts_;
  std::optional<Corpus> corpus_;
  std::uint64_t explored_until_ = 0;
};

}  // namespace

absl::StatusOr<std::optional<Counterexample>> search(Context& context,
                                                     std::vector<RuntimePair>& pairs,
                                                     SearchTally& tally) {
  return Search(context, pairs, tally).run();
}

}  // namespace lockstep::compare
