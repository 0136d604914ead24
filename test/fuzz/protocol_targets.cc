// States, traces, both ends of the protocol, and what a compiled game is loaded from.
#include <absl/strings/str_replace.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "base/cat.h"
#include "base/check.h"
#include "base/json_value.h"
#include "base/os/descriptor.h"
#include "base/os/file.h"
#include "canonical/canonical_json.h"
#include "games/efp/importer.h"
#include "games/registry.h"
#include "games/tactics/game.h"
#include "oracle/model/game_description.h"
#include "oracle/protocol/command_file.h"
#include "oracle/protocol/server.h"
#include "oracle/remote/remote_adapter.h"
#include "replay/baseline.h"
#include "replay/log/diff.h"
#include "replay/log/record_log.h"
#include "report/replay_report.h"
#include "test/fuzz/target.h"

namespace lockstep::fuzz {
namespace {

absl::Status canonicalise(std::string_view input) {
  LOCKSTEP_ASSIGN(const std::string once, canonical_state(input));
  LOCKSTEP_CHECK(canonical_state(once).value() == once);
  return {};
}

absl::Status check_reports(const ReplayResult& result) {
  LOCKSTEP_CHECK(result.verdict != Verdict::match || result.hashed_frames <= result.frames);
  LOCKSTEP_CHECK(canonical_json(replay_json(result)).ok() && !replay_text(result, "").empty());
  return result.error;
}

// Slow, since each input loads its game.
absl::Status replay_on_owner(std::string_view input) {
  return check_reports(replay_on_built_in(as_file(input), {.built_in = built_in_games()}));
}

// A space after each line keeps replay from comparing bytes, and must not change the verdict.
absl::Status replay_both_ways(std::string_view input) {
  static const RuntimeOptions games{.built_in = built_in_games()};
  static const Runtime pong = Runtime::open("efp", games).value();
  static const Runtime squad = Runtime::open("tactics", games).value();
  const Runtime& runtime = input.find("map01") != input.npos ? squad : pong;
  const ReplayOptions options{.keep_going = input.size() % 2 == 1};
  const ReplayResult result = replay(as_file(input), runtime, options);
  if (input.starts_with("{\"")) {
    const std::string spaced = absl::StrReplaceAll(std::string(input), {{"\n", " \n"}});
    const ReplayResult parsed = replay(as_file(spaced), runtime, options);
    LOCKSTEP_CHECK(parsed.verdict == result.verdict);
    LOCKSTEP_CHECK(!result.error.ok() || parsed.hashed_frames == result.hashed_frames);
  }
  return check_reports(result);
}

// Two logs, with a NUL between them. The first is also made into a trace.
absl::Status diff_two_logs(std::string_view input) {
  const std::string first = as_file(take_first_part(input));
  LOCKSTEP_CHECK(logs::diff(first, first, {}).verdict != Verdict::diverged ||
                 !logs::diff(first, first, {}).is_of_logs);
  logs::record_log(first, nullptr, "/dev/null", {}).IgnoreError();
  const logs::DiffOptions options{.replay = {.keep_going = input.size() % 2 == 1},
                                  .frame_offset = input.size() % 5 == 0 ? 1 : 0};
  const ReplayResult result = logs::diff(first, as_file(input, true), options);
  LOCKSTEP_CHECK(parse_json(replay_json(result), "").ok() && !replay_text(result, "").empty());
  return result.error;
}

absl::Status answer_requests(std::string_view input) {
  static const Runtime runtime = Runtime::of_game(tactics::game(), {}).value();
  const Descriptor requests(open(as_file(input).c_str(), O_RDONLY));
  const Descriptor replies(memfd_create("replies", 0));
  LOCKSTEP_TRY(serve(*runtime.start_adapter().value(), requests.get(), replies.get()));
  LineReader lines = LineReader::open(cat("/proc/self/fd/", replies.get())).value();
  absl::Status refusal;
  for (std::string_view line; lines.next(line);) {
    LOCKSTEP_CHECK(canonical_json(line).ok());
    if (line.starts_with(R"({"ok":false)")) refusal = bad_input(line);
  }
  return refusal;
}

absl::Status take_replies(std::string_view input) {
  LOCKSTEP_ASSIGN(Session session,
                  Session::open(make_remote_adapter(std::make_unique<ScriptedPeer>(input),
                                                    std::chrono::seconds(1)),
                                "peer"));
  LOCKSTEP_TRY(session.reset({.scenario = "s"}));
  LOCKSTEP_TRY(session.step({"wait", "{}"}));
  LOCKSTEP_TRY(session.legal().status());
  LOCKSTEP_ASSIGN(const std::string state, session.save());
  LOCKSTEP_TRY(session.restore(state));
  LOCKSTEP_TRY(session.describe().status());
  session.screenshot().IgnoreError();
  return session.close();
}

// A map that loads must also play.
absl::Status play_scenario(std::string_view input) {
  const lockstep_game& game = *tactics::game();
  const lockstep_scenario scenario{"map.json", input.empty() ? "" : input.data(), input.size()};
  const lockstep_text_sink ignore{nullptr, [](void*, const char*, std::size_t) {}};
  void* const model = game.load(&scenario, &ignore);
  if (model == nullptr) return bad_input("refused");
  game.describe(model, &ignore);
  std::vector<std::max_align_t> state(game.state_size / sizeof(std::max_align_t) + 1);
  std::vector<Action> actions(game.max_actions);
  std::vector<std::uint8_t> packed(game.packed_size);
  game.reset(model, input.size(), state.data());
  for (std::size_t turn = 0; turn < 40; ++turn) {
    game.pack(model, state.data(), packed.data());
    LOCKSTEP_CHECK(game.unpack(model, packed.data(), state.data()));
    if (game.status(model, state.data()) != LOCKSTEP_RUNNING) break;
    const std::size_t count = game.legal(model, state.data(), LOCKSTEP_EXACT, actions.data());
    const Action& action = actions[(turn * turn + input.size()) % count];
    LOCKSTEP_CHECK(game.execute(model, state.data(), &action, nullptr) > 0);
  }
  game.unload(model);
  return {};
}

}  // namespace

void add_protocol_targets(Targets& targets) {
  targets["state"] = canonicalise;
  targets["trace"] = replay_both_ways;
  targets["trace-owner"] = replay_on_owner;
  targets["logs"] = diff_two_logs;
  targets["requests"] = answer_requests;
  targets["replies"] = take_replies;
  targets["scenario"] = play_scenario;
  targets["commands"] = [](auto input) { return read_commands(as_file(input)).status(); };
  targets["description"] = [](auto input) { return GameDescription::parse(input, "").status(); };
  targets["efp-rom"] = [](auto input) { return efp::import_rom(input, "rom").status(); };
  targets["replay-baseline"] = [](auto input) {
    return ReplayBaseline::load(as_file(input)).status();
  };
}

}  // namespace lockstep::fuzz
