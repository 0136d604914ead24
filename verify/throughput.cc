#include "verify/throughput.h"

#include <algorithm>

#include "base/cat.h"
#include "base/channel.h"
#include "canonical/canonical_json.h"
#include "oracle/model/compiled_game.h"
#include "replay/probes/reference_run.h"
#include "replay/recorder.h"
#include "replay/replayer.h"
#include "replay/trace/trace_reader.h"
#include "traverse/traverse.h"

namespace lockstep {
namespace {

constexpr std::size_t kSampledCommands = 4096;
constexpr std::size_t kSampledBytes = std::size_t{8} << 20;

class Stopwatch {
 public:
  explicit Stopwatch(std::chrono::milliseconds budget) : end_(start_ + budget) {}

  [[nodiscard]] bool has_time() const { return std::chrono::steady_clock::now() < end_; }
  [[nodiscard]] std::uint64_t rate_of(std::uint64_t count) const {
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start_;
    return static_cast<std::uint64_t>(static_cast<double>(count) / taken.count());
  }

 private:
  Deadline start_ = std::chrono::steady_clock::now();
  Deadline end_;
};

// Runs from the start, each a list of accepted commands, and some of the states on the way.
struct PlaySample {
  Start start;
  std::vector<std::vector<Command>> runs;
  std::vector<std::string> states;
};

absl::StatusOr<PlaySample> sample_play(Cursor& cursor, const ThroughputOptions& options) {
  Playthrough traced{.start = options.start};
  if (!options.trace.empty()) {
    LOCKSTEP_ASSIGN(traced, read_playthrough(options.trace));
  }
  LOCKSTEP_TRY(cursor.reset(traced.start));
  PlaySample sample;
  const Stopwatch clock(options.time_each);
  std::size_t commands = 0;
  std::size_t bytes = 0;
  do {
    const CommandSource next =
        options.trace.empty()
            ? random_commands(kSampledCommands, traced.start.seed + commands, options.alphabet)
            : listed_commands(traced.commands);
    const CommandSource in_time = [&](Session& session) -> absl::StatusOr<std::optional<Command>> {
      if (session.sequence() > 0 && session.reply().ok() && !clock.has_time()) return std::nullopt;
      return next(session);
    };
    LOCKSTEP_ASSIGN(ReferenceRun played, play_reference_run(cursor, in_time, UINT64_MAX));
    const std::vector<Command>& run = sample.runs.emplace_back(played.path_to(played.size()));
    for (Reply& reply : std::span(played.replies).subspan(1)) {
      if (!reply.ok() || reply.values.empty() || bytes > kSampledBytes) continue;
      bytes += sample.states.emplace_back(std::move(reply.values)).size();
    }
    if (run.empty())
      return bad_input(cursor.session().name() + ": it accepts none of the commands");
    commands += run.size();
  } while (options.trace.empty() && commands < kSampledCommands && clock.has_time());
  sample.start = cursor.session().start();
  return sample;
}

// A compiled game is stepped the way a traversal does it, with no text.
absl::Status time_model(const Model& model, const PlaySample& sample,
                        std::chrono::milliseconds budget, Throughput& rates) {
  const ModelState start = model.reset(sample.start.seed);
  std::vector<std::vector<Action>> runs;
  std::vector<ModelState> states;
  ModelState state;
  for (const std::vector<Command>& commands : sample.runs) {
    state = start;
    runs.emplace_back();
    for (const Command& command : commands) {
      Reply refused;
      runs.back().push_back(model.description().action_for(command, refused).value());
      model.execute(state, runs.back().back());
      if (states.size() < sample.states.size()) states.push_back(state);
    }
  }
  std::uint64_t steps = 0;
  std::uint64_t ticks = 0;
  const Stopwatch stepping(budget);
  do {
    for (const std::vector<Action>& run : runs) {
      state = start;
      for (const Action& action : run) ticks += model.execute(state, action);
      steps += run.size();
    }
  } while (stepping.has_time());
  rates.steps = stepping.rate_of(steps);
  rates.ticks = stepping.rate_of(ticks);

  std::uint64_t hashes = 0;
  std::string values;
  const Stopwatch hashing(budget);
  do {
    for (const ModelState& sampled : states) {
      LOCKSTEP_TRY(model.values(sampled, values));
      static_cast<void>(sha256(values));
    }
    hashes += states.size();
  } while (hashing.has_time());
  rates.hashes = hashing.rate_of(hashes);
  return absl::OkStatus();
}

// Resets are left out of the time: an emulator's takes as long as hundreds of steps.
absl::Status time_session(Cursor& cursor, const PlaySample& sample,
                          std::chrono::milliseconds budget, Throughput& rates) {
  std::chrono::duration<double> taken{0};
  std::uint64_t steps = 0;
  std::uint64_t ticks = 0;
  const Stopwatch clock(budget);
  for (std::size_t at = 0; steps == 0 || clock.has_time(); ++at) {
    LOCKSTEP_TRY(cursor.reset(sample.start));
    const Tick first_tick = cursor.state().tick;
    const auto began = std::chrono::steady_clock::now();
    const std::vector<Command>& run = sample.runs[at % sample.runs.size()];
    LOCKSTEP_ASSIGN(const bool accepted, cursor.play(run));
    if (!accepted) return cursor.contradiction("it refused a command that it accepted before");
    steps += run.size();
    taken += std::chrono::steady_clock::now() - began;
    ticks += cursor.state().tick - first_tick;
  }
  rates.steps = static_cast<std::uint64_t>(static_cast<double>(steps) / taken.count());
  rates.ticks = static_cast<std::uint64_t>(static_cast<double>(ticks) / taken.count());

  if (sample.states.empty()) return absl::OkStatus();
  std::uint64_t hashes = 0;
  const Stopwatch hashing(budget);
  do {
    for (const std::string& values : sample.states) {
      static_cast<void>(sha256(canonical_state(values).value()));
    }
    hashes += sample.states.size();
  } while (hashing.has_time());
  rates.hashes = hashing.rate_of(hashes);
  return absl::OkStatus();
}

absl::StatusOr<std::uint64_t> time_replay(const Runtime& runtime,
                                          const ThroughputOptions& options) {
  std::uint64_t frames = 0;
  const Stopwatch clock(options.time_each);
  do {
    const ReplayResult result = replay(options.trace, runtime, {.allow_unhashed = true});
    LOCKSTEP_TRY(result.error);
    if (result.divergence) {
      return bad_input(cat(options.trace, ": it diverges at tick ", result.divergence->tick,
                           ", so its replay cannot be timed; see lockstep replay"));
    }
    frames += result.frames;
  } while (clock.has_time());
  return clock.rate_of(frames);
}

absl::StatusOr<std::uint64_t> time_traversal(const Runtime& runtime, const Start& start,
                                             const ThroughputOptions& options) {
  const TraversalOptions search{.start = start,
                                .softlocks = false,
                                .witnesses = false,
                                .alphabet = options.alphabet,
                                .threads = options.threads,
                                .max_time = options.time_each,
                                .tests_legal = false};
  const Stopwatch clock(options.time_each);
  LOCKSTEP_ASSIGN(const Traversal found, traverse(runtime, search));
  return clock.rate_of(found.reports.at(0).states);
}

}  // namespace

absl::StatusOr<Throughput> measure_throughput(const Runtime& runtime,
                                              const ThroughputOptions& options) {
  LOCKSTEP_ASSIGN(Cursor cursor, Cursor::open(runtime, {}));
  LOCKSTEP_ASSIGN(const PlaySample sample, sample_play(cursor, options));
  Throughput rates{.scenario = sample.start.scenario};
  for (const std::string& values : sample.states) rates.state_bytes += values.size();
  rates.state_bytes /= std::max<std::size_t>(sample.states.size(), 1);
  if (const CompiledGame* game = runtime.compiled()) {
    LOCKSTEP_ASSIGN(const std::shared_ptr<const Model> model, game->load(sample.start.scenario));
    LOCKSTEP_TRY(time_model(*model, sample, options.time_each, rates));
  } else {
    LOCKSTEP_TRY(time_session(cursor, sample, options.time_each, rates));
  }
  const bool lists_commands = cursor.hello().can("legal");
  LOCKSTEP_TRY(cursor.close());
  if (!options.trace.empty()) {
    LOCKSTEP_ASSIGN(rates.replayed_frames, time_replay(runtime, options));
  }
  if (lists_commands || !options.alphabet.empty()) {
    LOCKSTEP_ASSIGN(rates.states, time_traversal(runtime, sample.start, options));
  }
  return rates;
}

}  // namespace lockstep
