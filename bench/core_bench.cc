// The engine's hot paths, on Escape from Pong and Hanoi. Each label is a digest or a count of what
// was computed: an optimisation must not move it.

#include <benchmark/benchmark.h>

#include <random>
#include <vector>

#include "base/os/file.h"
#include "canonical/state.h"
#include "games/efp/game.h"
#include "games/efp/rules.h"
#include "games/hanoi/game.h"
#include "oracle/model/compiled_game.h"
#include "replay/recorder.h"
#include "replay/replayer.h"
#include "sim/simulation.h"
#include "traverse/traverse.h"

namespace lockstep {
namespace {

using Pong = efp::EscapeFromPong;
constexpr std::size_t kTicks = 20'000;

struct Play {
  Runtime runtime;
  Simulation<Pong> simulation;
  std::vector<Action> actions;
  std::vector<efp::State> states;
};

Play random_play() {
  Runtime runtime = Runtime::of_game(efp::game(), {}).value();
  const std::string& rom = runtime.compiled()->media()->bytes;
  const Scenario scenario{
      "power-on", {}, {reinterpret_cast<const std::uint8_t*>(rom.data()), rom.size()}};
  std::string error;
  Play play{runtime, Simulation(Pong::load(scenario, error).value()), {}, {}};
  std::mt19937 generator(1);
  efp::State state = play.simulation.reset();
  while (play.actions.size() < kTicks) {
    play.actions.push_back(make_action(efp::Command::press, generator() & efp::kAllButtons));
    play.simulation.execute(state, play.actions.back());
    play.states.push_back(state);
  }
  return play;
}

const Play& shared_play() {
  static const Play play = random_play();
  return play;
}

void finish(benchmark::State& run, const Digest& digest) {
  run.SetItemsProcessed(run.iterations() * static_cast<std::int64_t>(kTicks));
  run.SetLabel(digest.hex().substr(0, 16));
}

void bare_rules(benchmark::State& run) {
  const Play& play = shared_play();
  const Pong& rules = play.simulation.game();
  Digest digest;
  for ([[maybe_unused]] auto _ : run) {
    efp::State state = rules.reset(0);
    for (const Action& action : play.actions) {
      Events events;
      rules.apply_action(state, action, events);
      rules.advance_ai(state, events);
    }
    digest = state_hash(efp::State(state));
  }
  finish(run, digest);
}
BENCHMARK(bare_rules);

void public_step(benchmark::State& run) {
  const Play& play = shared_play();
  Digest digest;
  for ([[maybe_unused]] auto _ : run) {
    efp::State state = play.simulation.reset();
    Tick tick = 0;
    for (const Action& action : play.actions) {
      const auto result = play.simulation.step(state, {tick, {&action, 1}});
      state = result.state;
      tick = result.tick;
    }
    benchmark::DoNotOptimize(Tick{tick});
    digest = state_hash(efp::State(state));
  }
  finish(run, digest);
}
BENCHMARK(public_step);

void canonical_form(benchmark::State& run) {
  std::array<char, kMaxJsonSize<efp::State>> text;
  char* end = text.data();
  for ([[maybe_unused]] auto _ : run) {
    for (const efp::State& state : shared_play().states) {
      end = write_json(state, text.data());
      benchmark::DoNotOptimize(text);
    }
  }
  finish(run, sha256({text.data(), end}));
}
BENCHMARK(canonical_form);

void bare_sha256(benchmark::State& run) {
  std::vector<std::string> texts;
  for (const efp::State& state : shared_play().states) texts.push_back(to_json(state));
  Digest digest;
  for ([[maybe_unused]] auto _ : run) {
    for (const std::string& text : texts) digest = sha256(text);
  }
  finish(run, digest);
}
BENCHMARK(bare_sha256);

void state_hashing(benchmark::State& run) {
  std::array<char, kMaxJsonSize<efp::State>> text;
  Digest digest;
  for ([[maybe_unused]] auto _ : run) {
    for (const efp::State& state : shared_play().states) {
      digest = sha256({text.data(), write_json(state, text.data())});
    }
  }
  finish(run, digest);
}
BENCHMARK(state_hashing);

void trace_replay(benchmark::State& run) {
  const Play& play = shared_play();
  const TemporaryFolder folder = TemporaryFolder::create().value();
  const std::string trace = path_in(folder.path(), "play.jsonl");
  std::vector<Command> commands;
  commands.reserve(play.actions.size());
  for (const Action& action : play.actions) {
    commands.push_back(play.runtime.compiled()->description().command_for(action));
  }
  Session session = play.runtime.start().value();
  LOCKSTEP_CHECK(record(session, {}, listed_commands(commands), trace).ok());
  for ([[maybe_unused]] auto _ : run) {
    const ReplayResult result = replay(trace, play.runtime);
    LOCKSTEP_CHECK(result.verdict == Verdict::match && result.hashed_frames == kTicks);
  }
  finish(run, *session.reply().hash);
}
BENCHMARK(trace_replay);

void hanoi_traversal(benchmark::State& run) {
  const Runtime runtime = Runtime::of_game(hanoi::game(), {}).value();
  const TraversalOptions options{.start = {"4x10"}, .threads = 1};
  std::uint64_t states = 0;
  for ([[maybe_unused]] auto _ : run) {
    states = traverse(runtime, options).value().reports[0].states;
  }
  run.SetItemsProcessed(run.iterations() * static_cast<std::int64_t>(states));
  run.SetLabel(std::to_string(states) + " states");
}
BENCHMARK(hanoi_traversal);

}  // namespace
}  // namespace lockstep

BENCHMARK_MAIN();
