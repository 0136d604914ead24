#include "base/cat.h"
#include "base/text.h"
#include "evidence/yaml/yaml.h"
#include "replay/probes/probes.h"
#include "replay/trace/trace_reader.h"
#include "verify/certify/gate_context.h"

// The gates that play the package's game, each time in a fresh process.
namespace lockstep {
namespace {

constexpr std::size_t kSavePoints = 3;

struct PlaySettings {
  static PlaySettings read(const JsonNode& settings, bool has_own_lockstep) {
    allow_settings(settings, {"runtime", "media", "scenario", "seed", "steps", "trace"});
    for (const char* key : {"scenario", "seed"}) {
      if (settings["trace"].exists() && settings[key].exists()) {
        settings[key].fail("is given by the trace");
      }
    }
    return {GateRuntime::read(settings, has_own_lockstep),
            {optional_text_of(settings["scenario"]),
             settings["seed"].exists() ? settings["seed"].unsigned_integer() : 0},
            optional_text_of(settings["trace"]),
            static_cast<std::size_t>(settings["steps"].integer_or(200, 2, 10'000'000))};
  }

  GateRuntime runtime;
  Start start;
  std::string trace;
  std::size_t steps;
};

struct Play {
  ReferenceRun run;
  bool has_portable_save = false;
};

// Follows the trace if there is one, else makes up legal commands if the runtime lists them.
absl::StatusOr<Play> play_first(const PlaySettings& settings, const Runtime& runtime,
                                const GateContext& context, JsonWriter& record) {
  Playthrough script{.start = settings.start};
  if (script.start.scenario.ends_with(".json")) {
    script.start.scenario = context.path(script.start.scenario);
  }
  if (!settings.trace.empty()) {
    LOCKSTEP_ASSIGN(script, read_playthrough(context.path(settings.trace)));
  }
  LOCKSTEP_ASSIGN(Cursor cursor, Cursor::open(runtime, {script.start}));
  const CommandSource commands = settings.trace.empty() && cursor.hello().can("legal")
                                     ? random_commands(settings.steps, script.start.seed)
                                     : listed_commands(script.commands);
  const auto until_over = [&](Session& session) -> absl::StatusOr<std::optional<Command>> {
    if (!session.reply().ok() || session.reply().is_over()) return std::nullopt;
    return commands(session);
  };
  Play play{.has_portable_save = cursor.hello().can("portable_save")};
  LOCKSTEP_ASSIGN(play.run, play_reference_run(cursor, until_over, settings.steps));
  if (!play.run.replies[0].hash) return bad_input("the runtime gives no state to compare");
  if (!cursor.reply().ok()) {
    return bad_input(cat("command ", play.run.size(), " was refused: ", cursor.reply().message));
  }
  LOCKSTEP_TRY(cursor.close());
  record.field("runtime", settings.runtime.spelling);
  record.field("scenario", context.portable(play.run.start.scenario));
  record.field("seed", play.run.start.seed).field("steps", play.run.size());
  return play;
}

absl::Status write_finding(const Probed& probed, JsonWriter& record) {
  if (probed.ok()) record.field("finding", probed->has_value() ? (*probed)->text() : "");
  return probed.status();
}

std::string subject_of_play(const JsonNode& observed) {
  return cat(observed["scenario"].string(), " of ", observed["runtime"].string());
}

// Older records hold a hash of the replies expected and of those found, and no finding.
void expect_repeat(const JsonNode& node, const std::string& fault, Judgement& judgement) {
  judgement.has_evidence = true;
  if (node["expected"].exists()) {
    if (digest_of(node["expected"]) == digest_of(node["found"])) return;
    judgement.lower(GateStatus::fail, fault);
  } else if (const std::string finding = node["finding"].string(); !finding.empty()) {
    judgement.lower(GateStatus::fail, cat(fault, " (", finding, ")"));
  }
}

absl::Status observe_boot(const PlaySettings& settings, const GateContext& context,
                          JsonWriter& record) {
  const Runtime runtime = context.served(settings.runtime);
  LOCKSTEP_ASSIGN(const Play play, play_first(settings, runtime, context, record));
  return write_finding(probe_repeatable(runtime, {&play.run, 1}), record);
}

GateObserver read_boot(const JsonNode& settings, bool has_own_lockstep) {
  if (!settings["command"].exists()) {
    return std::bind_front(observe_boot, PlaySettings::read(settings, has_own_lockstep));
  }
  allow_settings(settings, {"command"});
  return kCommandGate.read(settings, has_own_lockstep);
}

void judge_boot(const JsonNode& observed, const Digest&, Judgement& judgement) {
  if (observed["command"].exists()) return expect_exit(observed, 0, judgement);
  const std::string subject = subject_of_play(observed);
  expect_repeat(observed, cat(subject, ": two blank starts differ"), judgement);
  if (judgement.worst != GateStatus::fail && observed["steps"].integer() == 0) {
    judgement.lower(GateStatus::partial,
                    cat(subject, ": it lists no command to play; give a trace"));
  }
}

absl::Status observe_saves(const PlaySettings& settings, const GateContext& context,
                           JsonWriter& record) {
  const Runtime runtime = context.served(settings.runtime);
  LOCKSTEP_ASSIGN(const Play play, play_first(settings, runtime, context, record));
  record.field("portable_save", play.has_portable_save).key("saves").begin_array();
  for (const std::size_t step : spread_positions(play.run, kSavePoints)) {
    if (!play.has_portable_save || step == 0) continue;
    record.begin_object().field("step", step);
    LOCKSTEP_TRY(write_finding(
        probe_fresh_restore(runtime, runtime, play.run, {.positions = {step}}), record));
    record.end_object();
  }
  record.end_array();
  return absl::OkStatus();
}

GateObserver read_saves(const JsonNode& settings, bool has_own_lockstep) {
  return std::bind_front(observe_saves, PlaySettings::read(settings, has_own_lockstep));
}

void judge_saves(const JsonNode& observed, const Digest&, Judgement& judgement) {
  const std::string subject = subject_of_play(observed);
  const std::vector<JsonNode> saves = observed["saves"].items();
  if (!observed["portable_save"].boolean()) {
    return judgement.lower(GateStatus::blocked,
                           cat(subject, ": lacks the capability portable_save"));
  }
  if (saves.empty()) {
    return judgement.lower(GateStatus::blocked, cat(subject, ": too little to play; give a trace"));
  }
  for (const JsonNode& save : saves) {
    expect_repeat(save,
                  cat(subject, ": the save of step ", save["step"].integer(),
                      " goes on differently in a fresh process"),
                  judgement);
  }
  judgement.limits.push_back(cat(subject, ": tried ", counted(saves.size(), "save"), " within ",
                                 counted(observed["steps"].unsigned_integer(), "step")));
}

}  // namespace

const GateKind kBlankProfileBootGate = {"blank_profile_boot", read_boot, judge_boot};
const GateKind kSaveLoadGate = {"save_load_roundtrip", read_saves, judge_saves};

}  // namespace lockstep
