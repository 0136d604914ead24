#include "replay/replayer.h"

#include <algorithm>

#include "base/cat.h"
#include "base/os/file.h"
#include "base/text.h"
#include "oracle/model/game_description.h"
#include "replay/batch.h"
#include "replay/judge/comparison_gaps.h"
#include "replay/trace_replay.h"

namespace lockstep {
namespace {

absl::StatusOr<const Exchange*> read_to_first_reset(TraceReader& reader) {
  while (true) {
    LOCKSTEP_ASSIGN(const Exchange* exchange, reader.next());
    if (exchange == nullptr) return bad_input(reader.place() + ": the trace has no step");
    if (exchange->request.op == Request::Op::reset && exchange->reply.ok()) return exchange;
  }
}

absl::Status replay_on_owner(TraceReader& reader, BuiltInGames& built_in,
                             const ReplayOptions& options, ReplayResult& result) {
  std::vector<GameDescription> games;
  for (const lockstep_game* table : built_in.options().built_in) {
    LOCKSTEP_ASSIGN(games.emplace_back(), GameDescription::parse(table->description, "built-in"));
    if (games.back().game != reader.hello().game) continue;
    LOCKSTEP_ASSIGN(const Runtime runtime, built_in.open(games.back().game));
    return replay_rest(reader, nullptr, runtime, options, result);
  }
  LOCKSTEP_ASSIGN(const Exchange* reset, read_to_first_reset(reader));
  const std::string scenario = reset->request.start.scenario;
  const auto owner = std::find_if(games.begin(), games.end(), [&](const GameDescription& game) {
    return std::count(game.scenarios.begin(), game.scenarios.end(), scenario) > 0 ||
           (game.takes_scenario_files && is_scenario_file(scenario));
  });
  constexpr std::string_view kRemedy = "; say what to replay it on with --runtime";
  const std::string place = reader.place();
  if (owner == games.end()) {
    return bad_input(
        cat(place, ": no built-in game has the scenario '", excerpt(scenario, 100), "'", kRemedy));
  }
  LOCKSTEP_ASSIGN(const Runtime runtime, built_in.open(owner->game));
  LOCKSTEP_ASSIGN(Session trial, runtime.start());
  LOCKSTEP_ASSIGN(const Start start, reader.locate(reset->request));
  LOCKSTEP_TRY(trial.use_volatile(reader.hello().volatile_fields));
  LOCKSTEP_TRY(trial.try_reset(start));
  const Reply state{
      .tick = reset->reply.tick, .values = reset->reply.values, .hash = reset->reply.hash};
  if (compare_replies(state, trial.reply(), options.mask, {}).divergence) {
    return bad_input(cat(place, ": the built-in game ", owner->game,
                         " has this scenario, but starts from another state", kRemedy));
  }
  return replay_rest(reader, reset, runtime, options, result);
}

template <class Play>
ReplayResult replay_with(const std::string& trace, const ReplayOptions& options, const Play& play) {
  ReplayResult result{
      .trace = trace, .ignored = options.mask.left_out(), .caveats = caveats_of(options.mask)};
  absl::StatusOr<TraceReader> reader = TraceReader::open(trace);
  result.error = reader.ok() ? play(*reader, result) : reader.status();
  if (!result.error.ok()) result.verdict = Verdict::error;
  return result;
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::string_view kNames[] = {"match", "diverged", "unverified", "error"};
  return kNames[static_cast<std::size_t>(verdict)];
}

void ReplayResult::add_caveat(Caveat caveat) {
  warnings.push_back(caveat.text);
  caveats.push_back(std::move(caveat));
}

void ReplayResult::conclude(bool has_evidence) {
  const ExitCode earned =
      judge::Verdict().add_evidence(has_evidence).add_caveats(caveats).exit_code();
  verdict = !error.ok()                  ? Verdict::error
            : divergence                 ? Verdict::diverged
            : earned == ExitCode::passed ? Verdict::match
                                         : Verdict::unverified;
}

ExitCode ReplayResult::exit_code() const { return verdict_of(*this).exit_code(); }

ReplayResult replay(const std::string& trace, const Runtime& runtime,
                    const ReplayOptions& options) {
  return replay_with(trace, options, [&](TraceReader& reader, ReplayResult& result) {
    return replay_rest(reader, nullptr, runtime, options, result);
  });
}

ReplayResult replay_on_built_in(const std::string& trace, const RuntimeOptions& runtime_options,
                                const ReplayOptions& options) {
  return BuiltInGames(runtime_options).replay(trace, options);
}

ReplayResult BuiltInGames::replay(const std::string& trace, const ReplayOptions& options) {
  return replay_with(trace, options, [&](TraceReader& reader, ReplayResult& result) {
    return replay_on_owner(reader, *this, options, result);
  });
}

absl::StatusOr<Runtime> BuiltInGames::open(const std::string& game) {
  const std::lock_guard lock(mutex_);
  if (const auto found = opened_.find(game); found != opened_.end()) return found->second;
  LOCKSTEP_ASSIGN(const Runtime runtime, Runtime::open(game, options_));
  opened_.emplace(game, runtime);
  return runtime;
}

absl::StatusOr<std::vector<std::string>> find_traces(const std::vector<std::string>& paths) {
  std::vector<std::string> traces;
  for (const std::string& path : paths) {
    if (!is_folder(path)) {
      traces.push_back(path);
      continue;
    }
    LOCKSTEP_ASSIGN(std::vector<std::string> files, list_files(path));
    std::erase_if(files, std::not_fn(is_named_as_trace));
    if (files.empty())
      return bad_input(path + ": the folder holds no trace (*.jsonl, *.jsonl.gz, *.jsonl.zst)");
    traces.insert(traces.end(), files.begin(), files.end());
  }
  return traces;
}

}  // namespace lockstep
