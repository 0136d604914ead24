// A program written against the first release's installed headers. It must compile as it stands.
#include <memory>

#include "games/registry.h"
#include "oracle/adapter.h"
#include "oracle/runtime.h"
#include "replay/recorder.h"
#include "replay/replayer.h"
#include "traverse/traverse.h"
#include "verify/compare/compare.h"

using namespace lockstep;

class Still : public OracleAdapter {
 public:
  absl::StatusOr<Hello> handshake() override {
    return Hello{.engine = "still", .build = "1", .capabilities = {"reset", "step", "snapshot"}};
  }
  absl::Status reset(const Start&, Reply& reply) override { return snapshot(reply); }
  absl::Status execute(std::uint64_t, Tick, const Command&, Reply& reply) override {
    reply.refuse(refusal::kIllegalCommand, "nothing moves");
    return absl::OkStatus();
  }
  absl::Status snapshot(Reply& reply) override {
    reply = {.tick = 0, .values = "{}", .status = GameStatus::running, .broken = "[]"};
    return absl::OkStatus();
  }
  absl::Status close() override { return absl::OkStatus(); }
  absl::StatusOr<std::vector<Command>> legal() override { return std::vector<Command>{}; }
  absl::StatusOr<std::string> save() override { return bad_input("no save"); }
  absl::Status restore(const std::string&, Reply&) override { return runtime_failure("no"); }
  absl::Status drop(const std::string&) override { return absl::OkStatus(); }
  absl::StatusOr<ScenarioInfo> describe() override { return ScenarioInfo{.has_goal = false}; }
  absl::StatusOr<std::string> screenshot() override { return std::string(); }
  bool replace_volatile(const PointerSet&) override { return false; }
};

// With no default, a new enumerator would be an error here.
std::uint64_t steps_that_agree(const ReplayResult& result) {
  switch (result.verdict) {
    case Verdict::match:
      return result.hashed_frames;
    case Verdict::diverged:
      return result.divergence->command_sequence + result.divergence->fields.size();
    case Verdict::unverified:
      return result.ends_unhashed ? result.frames_not_played : result.warnings.size();
    case Verdict::error:
      return message_of(result.error).size();
  }
  return name_of(result.verdict).size();
}

absl::StatusOr<ExitCode> run() {
  const RuntimeOptions runtime_options{.timeout = std::chrono::seconds(5),
                                       .built_in = built_in_games()};
  LOCKSTEP_ASSIGN(const Runtime model, Runtime::open("hanoi", runtime_options));
  const Runtime oracle("still", []() -> absl::StatusOr<std::unique_ptr<OracleAdapter>> {
    return std::make_unique<Still>();
  });

  LOCKSTEP_ASSIGN(Session session, model.start());
  LOCKSTEP_ASSIGN(const Recording recording,
                  record(session, {.scenario = "4x1", .seed = 1}, random_commands(9, 1), "t.jsonl",
                         {.hash_only = false, .keep_refusals = true}));

  LOCKSTEP_ASSIGN(const FieldMask mask, FieldMask::parse({}, {"/score"}));
  const ReplayResult replayed =
      replay("t.jsonl", model,
             {.mask = mask,
              .allow_unhashed = true,
              .keep_going = true,
              .observer =
                  [&](const ReplayedStep& step) {
                    const Comparison same = compare_replies(step.expected, step.actual, mask, "");
                    static_cast<void>(same.state_compared && !same.divergence);
                  },
              .steps_after_divergence = recording.steps});

  const CompareOptions compare_options{.start = {"4x1", 0},
                                       .search_seed = 2,
                                       .steps = steps_that_agree(replayed),
                                       .max_time = std::chrono::seconds(1),
                                       .workers = 2,
                                       .alternatives = false,
                                       .progress = [](const std::string&) {}};
  const CompareResult compared = compare_runtimes(model, oracle, compare_options, "found.jsonl");
  if (compared.shrunk && compared.shrunk->minimal) return compared.replay.exit_code();

  const TraversalOptions traversal_options{
      .start = compared.start,
      .softlocks = false,
      .threads = 1,
      .max_states = CompareOptions::kDefaultSteps,
      .work_dir = "work",
      .interrupted = [] { return false; },
      .on_progress = [](const TraversalProgress&) {},
      .on_report =
          [](TraversalReport& report) {
            report.notes.emplace_back(report.complete && report.findings().empty() ? "good"
                                                                                   : "bad");
            return absl::OkStatus();
          }};
  LOCKSTEP_ASSIGN(const Traversal traversal, traverse(model, traversal_options));
  return worse(traversal.exit_code(), exit_code_of(replayed.error));
}

int main() { return static_cast<int>(run().value_or(ExitCode::bad_input)); }
