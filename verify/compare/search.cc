#include "verify/compare/search.h"

#include <algorithm>
#include <atomic>
#include <set>

#include "base/cat.h"
#include "base/os/workers.h"
#include "base/text.h"
#include "verify/compare/chooser.h"
#include "verify/compare/coverage_recorder.h"
#include "verify/compare/explorer.h"

namespace lockstep::guided {
namespace {

constexpr std::uint64_t kRoundSteps = 4096;
// A short round may hold only leads at whose end the game is over.
constexpr int kMaxIdleRounds = 32;
// The random play after a lead. An oracle without checkpoints pays for the whole lead each time.
constexpr std::uint64_t kTailSteps = 24;
constexpr std::uint64_t kLongTailSteps = 256;
constexpr std::uint64_t kUnguidedTailSteps = 2048;
constexpr std::uint64_t kUnguidedJobsPerRound = 32;
// Steps explored for each one compared, and at most before the first.
constexpr std::uint64_t kCompiledEffort = 20;
constexpr std::uint64_t kExternalEffort = 1;
constexpr std::uint64_t kCompiledHeadStartRounds = 4;

struct Job {
  Lead lead;
  std::uint64_t budget = 0;  // For the lead's new steps and then the tail.
  std::uint64_t seed = 0;
};

struct JobResult {
  absl::Status status;
  std::optional<Mismatch> mismatch;
  std::uint64_t steps = 0;
  std::uint64_t hashed_steps = 0;
  std::uint64_t stateless_steps = 0;
  CoverageRecorder coverage;
  BlindSpots blind_spots;
  std::string unlisted;
};

// Plays one job on one pair.
class JobRun {
 public:
  JobRun(const Setting& setting, Pair& pair, const Job& job, JobResult& result,
         std::function<bool()> should_stop)
      : setting_(setting),
        pair_(pair),
        job_(job),
        result_(result),
        should_stop_(std::move(should_stop)),
        dice_(job.seed),
        path_(job.lead.path) {}

  absl::Status run() {
    const std::uint64_t known = job_.lead.known_steps;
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
      result_.blind_spots.observe(expected, pair_.actual(), setting_.options.mask);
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
    if (setting_.options.unguided || !setting_.options.alphabet.empty() ||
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
    const Command* command = dice_.pick(disputed);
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
    for (const Command& command : list) listed.insert(setting_.pool.move_for(command).command);
    std::vector<const Command*> missing;
    for (const Command& command : wanted) {
      const Command* single = setting_.pool.move_for(command).command;
      if (!listed.contains(single)) missing.push_back(single);
    }
    return missing;
  }

  absl::Status play_tail() {
    const bool model_lists = pair_.model().session().hello().can("legal");
    Chooser chooser(setting_, model_lists ? pair_.model() : pair_.oracle(), dice_.roll());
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

  const Setting& setting_;
  Pair& pair_;
  const Job& job_;
  JobResult& result_;
  std::function<bool()> should_stop_;
  Dice dice_;
  Path path_;
};

class Hunt {
 public:
  Hunt(const Setting& setting, std::vector<Pair>& pairs, HuntTally& tally)
      : setting_(setting),
        options_(setting.options),
        pairs_(pairs),
        tally_(tally),
        deadline_(options_.max_time),
        budget_(options_.steps.value_or(options_.max_time ? UINT64_MAX
                                                          : CompareOptions::kDefaultSteps)),
        dice_(mixed(setting.options.search_seed, 2)) {
    for (const Command& command : options_.opening) {
      opening_.push_back(setting.pool.move_for(command));
    }
  }

  absl::StatusOr<std::optional<Mismatch>> run() {
    LOCKSTEP_ASSIGN(std::optional<Mismatch> mismatch, pairs_.front().play(opening_));
    if (mismatch && mismatch->alternative) {
      return bad_input(cat("the search cannot start there: on step ", steps_in(mismatch->path),
                           " the oracle does as scenario ", *mismatch->alternative, " does"));
    }
    if (mismatch) return mismatch;
    open_explorer();
    int idle_rounds = 0;
    while (tally_.steps < budget_ && idle_rounds < kMaxIdleRounds && !deadline_.passed()) {
      const std::uint64_t steps_before = tally_.steps;
      LOCKSTEP_ASSIGN(const std::vector<Job> jobs, plan_round());
      LOCKSTEP_ASSIGN(mismatch, play_round(jobs));
      if (mismatch) return mismatch;
      idle_rounds = tally_.steps == steps_before ? idle_rounds + 1 : 0;
      setting_.say(cat("compared ", counted(tally_.steps, "step"), ", reached ",
                       counted(tally_.coverage.content.seen.size(), "content id")));
    }
    if (tally_.steps == 0 && !deadline_.passed()) {
      return bad_input("there is nothing to compare: no command is legal at the start");
    }
    return std::nullopt;
  }

 private:
  // A model that cannot list its commands cannot play alone.
  void open_explorer() {
    Player& model = pairs_.front().model();
    const bool has_commands = model.session().hello().can("legal") || !options_.alphabet.empty();
    if (!options_.unguided && has_commands) explorer_.emplace(setting_, model, opening_);
  }

  absl::Status explore(std::uint64_t round_steps) {
    const bool is_compiled = setting_.model.compiled() != nullptr;
    const std::uint64_t effort =
        options_.explore.value_or(is_compiled ? kCompiledEffort : kExternalEffort);
    const std::uint64_t rounds = is_compiled && tally_.steps == 0 ? kCompiledHeadStartRounds : 1;
    LOCKSTEP_TRY(explorer_->explore(round_steps * effort * rounds, deadline_));
    tally_.explored_steps = explorer_->steps_played();
    return absl::OkStatus();
  }

  Job plan_job() {
    const std::uint64_t opening_steps = steps_in(opening_);
    if (!explorer_) return {{opening_, opening_steps}, kUnguidedTailSteps, dice_.roll()};
    Lead lead = explorer_->next_lead();
    const std::uint64_t depth = steps_in(lead.path);
    std::uint64_t tail = kTailSteps;
    if (!pairs_.front().oracle().can_restore()) {
      lead.known_steps = opening_steps;
      tail = std::max(dice_.one_in(4) ? kLongTailSteps : kTailSteps, depth);
    }
    const std::uint64_t budget = depth - lead.known_steps + tail;
    return {std::move(lead), budget, dice_.roll()};
  }

  absl::StatusOr<std::vector<Job>> plan_round() {
    const std::uint64_t left = budget_ - tally_.steps;
    const std::uint64_t round_steps =
        std::min(left, explorer_ ? kRoundSteps : kUnguidedTailSteps * kUnguidedJobsPerRound);
    // Games that end leave part of a round unplayed, which has been explored for already.
    if (explorer_ && tally_.steps >= explored_until_) {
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
        result.status = JobRun(setting_, pairs_[worker], jobs[at], result, should_stop).run();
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
      tally_.blind_spots.merge(result.blind_spots);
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

  const Setting& setting_;
  const CompareOptions& options_;
  std::vector<Pair>& pairs_;
  HuntTally& tally_;
  Deadline deadline_;
  std::uint64_t budget_;
  Dice dice_;
  Path opening_;
  std::optional<Explorer> explorer_;
  std::uint64_t explored_until_ = 0;
};

}  // namespace

absl::StatusOr<std::optional<Mismatch>> hunt(const Setting& setting, std::vector<Pair>& pairs,
                                             HuntTally& tally) {
  return Hunt(setting, pairs, tally).run();
}

}  // namespace lockstep::guided
