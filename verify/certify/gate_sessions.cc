#include <random>

#include "base/cat.h"
#include "base/text.h"
#include "evidence/yaml/yaml.h"
#include "oracle/runtime.h"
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

// What was played, and what the game answered at the start and after each command.
struct Play {
  Start start;
  std::vector<Command> commands;
  std::vector<std::string> answers;
  bool has_portable_save = false;
};

absl::StatusOr<Session> boot(const PlaySettings& settings, const Start& start,
                             const GateContext& context) {
  LOCKSTEP_ASSIGN(const ProcessOptions blank,
                  context.in_blank_profile(context.lockstep_command("serve", settings.runtime)));
  std::string line = cat("exec:env -i -C ", shell_quoted(blank.folder), R"( "PATH=$PATH")");
  for (const std::string& variable : blank.environment) {
    if (variable.find('=') != std::string::npos) line += " " + shell_quoted(variable);
  }
  for (const std::string& word : blank.command) line += " " + shell_quoted(word);
  LOCKSTEP_ASSIGN(const Runtime runtime, Runtime::open(line, {.timeout = context.timeout}));
  LOCKSTEP_ASSIGN(auto adapter, runtime.start_adapter());
  LOCKSTEP_ASSIGN(Session session, Session::open(std::move(adapter), settings.runtime.spelling));
  LOCKSTEP_TRY(session.reset(start));
  if (!session.reply().hash) return bad_input("the runtime gives no state to compare");
  return session;
}

std::string answer_of(const Reply& reply, bool with_events = true) {
  return cat(reply.error, " ", reply.tick, " ", reply.hash ? reply.hash->hex() : "", " ",
             reply.status ? static_cast<int>(*reply.status) : -1, "\n",
             with_events ? reply.events : "");
}

// Follows the trace if there is one, else makes up legal commands if the runtime lists them.
absl::StatusOr<Play> play_first(const PlaySettings& settings, const GateContext& context) {
  Playthrough script{.start = settings.start};
  if (script.start.scenario.ends_with(".json")) {
    script.start.scenario = context.path(script.start.scenario);
  }
  if (!settings.trace.empty()) {
    LOCKSTEP_ASSIGN(script, read_playthrough(context.path(settings.trace)));
  }
  LOCKSTEP_ASSIGN(Session session, boot(settings, script.start, context));
  Play play{
      session.start(), {}, {answer_of(session.reply())}, session.hello().can("portable_save")};
  std::mt19937_64 random(script.start.seed);
  while (play.commands.size() < settings.steps && !session.reply().is_over()) {
    if (settings.trace.empty() && session.hello().can("legal")) {
      LOCKSTEP_ASSIGN(const std::vector<Command> legal, session.legal());
      if (!legal.empty()) script.commands.push_back(legal[random() % legal.size()]);
    }
    if (play.commands.size() == script.commands.size()) break;
    play.commands.push_back(script.commands[play.commands.size()]);
    LOCKSTEP_TRY(session.step(play.commands.back()));
    if (!session.reply().ok()) {
      return bad_input(
          cat("command ", play.commands.size(), " was refused: ", session.reply().message));
    }
    play.answers.push_back(answer_of(session.reply()));
  }
  LOCKSTEP_TRY(session.close());
  return play;
}

// Plays on from command `first`, and writes a hash of the answers expected and of those found.
absl::Status play_again(const Play& play, std::size_t first, Session& session, JsonWriter& record) {
  Sha256 expected, found;
  // A restore does not repeat the events of the step before the save.
  expected.update(play.answers[first].substr(0, play.answers[first].find('\n') + 1));
  found.update(answer_of(session.reply(), false));
  for (std::size_t index = first; index < play.commands.size(); ++index) {
    LOCKSTEP_TRY(session.step(play.commands[index]));
    expected.update(play.answers[index + 1]);
    found.update(answer_of(session.reply()));
  }
  record.field("expected", expected.finish().hex()).field("found", found.finish().hex());
  return session.close();
}

void write_play(const PlaySettings& settings, const Play& play, const GateContext& context,
                JsonWriter& record) {
  record.field("runtime", settings.runtime.spelling);
  record.field("scenario", context.portable(play.start.scenario));
  record.field("seed", play.start.seed).field("steps", play.commands.size());
}

std::string subject_of_play(const JsonNode& observed) {
  return cat(observed["scenario"].string(), " of ", observed["runtime"].string());
}

bool was_repeated(const JsonNode& node) {
  return digest_of(node["expected"]) == digest_of(node["found"]);
}

absl::Status observe_boot(const PlaySettings& settings, const GateContext& context,
                          JsonWriter& record) {
  LOCKSTEP_ASSIGN(const Play play, play_first(settings, context));
  write_play(settings, play, context, record);
  LOCKSTEP_ASSIGN(Session second, boot(settings, play.start, context));
  return play_again(play, 0, second, record);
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
  if (!was_repeated(observed)) {
    judgement.lower(GateStatus::fail, cat(subject, ": two blank starts differ"));
  } else if (observed["steps"].integer() == 0) {
    judgement.lower(GateStatus::partial,
                    cat(subject, ": it lists no command to play; give a trace"));
  }
}

absl::Status save_and_load(const PlaySettings& settings, const Play& play, std::size_t step,
                           const GateContext& context, JsonWriter& record) {
  LOCKSTEP_ASSIGN(Session saver, boot(settings, play.start, context));
  for (const Command& command : std::span(play.commands).first(step)) {
    LOCKSTEP_TRY(saver.step(command));
  }
  LOCKSTEP_ASSIGN(const std::string state, saver.save());
  LOCKSTEP_TRY(saver.close());
  LOCKSTEP_ASSIGN(Session loader, boot(settings, play.start, context));
  LOCKSTEP_TRY(loader.restore(state));
  return play_again(play, step, loader, record.field("step", step));
}

absl::Status observe_saves(const PlaySettings& settings, const GateContext& context,
                           JsonWriter& record) {
  LOCKSTEP_ASSIGN(const Play play, play_first(settings, context));
  write_play(settings, play, context, record);
  record.field("portable_save", play.has_portable_save).key("saves").begin_array();
  for (std::size_t point = 1, last = 0; play.has_portable_save && point <= kSavePoints; ++point) {
    const std::size_t step = play.commands.size() * point / (kSavePoints + 1);
    if (std::exchange(last, step) == step) continue;
    LOCKSTEP_TRY(save_and_load(settings, play, step, context, record.begin_object()));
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
    if (was_repeated(save)) continue;
    judgement.lower(GateStatus::fail, cat(subject, ": the save of step ", save["step"].integer(),
                                          " goes on differently in a fresh process"));
  }
  judgement.limits.push_back(cat(subject, ": tried ", counted(saves.size(), "save"), " within ",
                                 counted(observed["steps"].unsigned_integer(), "step")));
}

}  // namespace

const GateKind kBlankProfileBootGate = {"blank_profile_boot", read_boot, judge_boot};
const GateKind kSaveLoadGate = {"save_load_roundtrip", read_saves, judge_saves};

}  // namespace lockstep
