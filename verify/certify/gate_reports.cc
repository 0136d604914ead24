#include <algorithm>
#include <set>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/os/file.h"
#include "base/text.h"
#include "canonical/file_hash.h"
#include "evidence/yaml/yaml.h"
#include "replay/replayer.h"
#include "replay/trace/trace_reader.h"
#include "verify/certify/gate_context.h"

// The gates that run `lockstep check`, `replay` or `traverse` and read what --json prints.
namespace lockstep {
namespace {

using Words = std::vector<std::string>;

// What the built-in games and plug-ins answer to hello.
constexpr std::string_view kEngineOfModels = "lockstep";
constexpr std::int64_t kFindingExit = 1;
constexpr std::int64_t kInconclusiveExit = 4;

// The settings that are options of the same name. A file's path is expanded when the gate runs.
struct PassedOptions {
  PassedOptions(const JsonNode& settings, std::initializer_list<std::string_view> flags,
                std::initializer_list<std::string_view> values) {
    const auto option = [](std::string_view key) {
      std::string name = cat("--", key);
      std::ranges::replace(name, '_', '-');
      return name;
    };
    for (const std::string_view key : flags) {
      if (settings[key].boolean_or(false)) options.emplace_back(option(key), "");
    }
    for (const std::string_view key : values) {
      for (const std::string& value : texts_of(settings[key]))
        options.emplace_back(option(key), value);
    }
  }

  void append_to(Words& words, const GateContext& context) const {
    for (const auto& [name, value] : options) {
      const bool is_file = name == "--alphabet" || name == "--baseline" ||
                           (name == "--scenario" && value.ends_with(".json"));
      words.push_back(name);
      if (!value.empty()) words.push_back(is_file ? context.path(value) : value);
    }
  }

  std::vector<std::pair<std::string, std::string>> options;
};

absl::Status run_for_reports(Words words, const GateContext& context, JsonWriter& record) {
  words.emplace_back("--json");
  LOCKSTEP_ASSIGN(const ProcessResult result, context.run_blank(std::move(words), record));
  record.key("reports").begin_array();
  const Words lines = absl::StrSplit(result.output, '\n', absl::SkipEmpty());
  for (const std::string& line : lines) {
    LOCKSTEP_ASSIGN(const JsonDocument report, JsonDocument::parse(line, "its output"));
    record.begin_object();
    for (const JsonNode& member : report.root().members_as_written()) {
      const bool is_path = member.key() == "trace" || member.key() == "scenario";
      record.key(member.key());
      if (is_path) {
        record.value(context.portable(member.string()));
      } else {
        record.raw(member.key() == "caveats" ? context.portable(member.json()) : member.json());
      }
    }
    record.end_object();
    LOCKSTEP_TRY(report.status());
  }
  record.end_array();
  return absl::OkStatus();
}

// An exit status must never be worse than what the reports themselves have shown.
void judge_exit(const JsonNode& observed, Judgement& judgement) {
  const std::int64_t exit_status = observed["exit_status"].integer();
  if (exit_status == kInconclusiveExit && judgement.worst == GateStatus::pass) {
    judgement.lower(GateStatus::partial, "the run was inconclusive");
  } else if (exit_status != kInconclusiveExit &&
             (exit_status != kFindingExit || judgement.worst != GateStatus::fail)) {
    expect_exit(observed, 0, judgement);
  }
  if (observed["reports"].items().empty() && judgement.worst != GateStatus::fail) {
    judgement.lower(GateStatus::fail, "the run reported nothing");
  }
}

absl::Status observe_check(const GateRuntime& runtime, const PassedOptions& options,
                           const GateContext& context, JsonWriter& record) {
  Words words = context.lockstep_command("check", runtime);
  options.append_to(words, context);
  return run_for_reports(words, context, record.field("runtime", runtime.spelling));
}

GateObserver read_check(const JsonNode& settings, bool has_own_lockstep) {
  allow_settings(settings,
                 {"runtime", "media", "scenario", "seed", "steps", "alphabet", "thorough"});
  return std::bind_front(
      observe_check, GateRuntime::read(settings, has_own_lockstep),
      PassedOptions(settings, {"thorough"}, {"scenario", "seed", "steps", "alphabet"}));
}

void judge_check(const JsonNode& observed, const Digest&, Judgement& judgement) {
  for (const JsonNode& report : observed["reports"].items()) {
    const std::string subject =
        cat(report["scenario"].string(), " of ", observed["runtime"].string());
    Words skipped;
    for (const JsonNode& check : report["checks"].items()) {
      const std::string name = check["name"].string(), outcome = check["outcome"].string();
      if (outcome == "skipped") {
        skipped.push_back(name);
      } else if (outcome != "passed") {
        judgement.lower(GateStatus::fail, cat(subject, ": ", name, ": ", check["detail"].string()));
      }
    }
    if (report["verdict"].string() != "passed" && judgement.worst == GateStatus::pass) {
      judgement.lower(GateStatus::partial, cat(subject, " is unverified"));
    }
    judge_caveats(report, subject, judgement);
    judgement.limits.push_back(cat(subject, ": checked on ",
                                   counted(report["steps"].unsigned_integer(), "random step"),
                                   skipped.empty() ? "" : ", without ", join(skipped, ", ")));
  }
  judge_exit(observed, judgement);
}

// Empty if it does not start, which the replay then reports.
std::string engine_of(const GateRuntime& runtime, const GateContext& context) {
  if (runtime.spelling.empty()) return "";
  absl::StatusOr<Session> session = context.served(runtime).start();
  if (!session.ok()) return "";
  session->close().IgnoreError();
  return session->hello().engine;
}

absl::Status observe_replays(const GateRuntime& runtime, const Words& places,
                             const PassedOptions& options, const GateContext& context,
                             JsonWriter& record) {
  Words words = context.lockstep_command("replay", runtime, "--runtime"), paths;
  for (const std::string& place : places) paths.push_back(context.path(place));
  LOCKSTEP_ASSIGN(const Words traces, find_traces(paths));
  record.field("engine", engine_of(runtime, context));
  record.field("places", places).key("traces").begin_array();
  for (const std::string& trace : traces) {
    LOCKSTEP_ASSIGN(const Digest hash, sha256_of_file(trace));
    LOCKSTEP_ASSIGN(const TraceReader reader, TraceReader::open(trace));
    record.begin_object().field("path", context.portable(trace)).field("sha256", hash.hex());
    record.field("engine", reader.hello().engine).field("whole_state", reader.hello().whole_state);
    record.field("volatile", reader.hello().volatile_fields).end_object();
  }
  record.end_array();
  words.insert(words.begin() + 2, paths.begin(), paths.end());
  options.append_to(words, context);
  return run_for_reports(words, context, record);
}

GateObserver read_replays(const JsonNode& settings, bool has_own_lockstep) {
  allow_settings(settings, {"runtime", "media", "traces", "only", "ignore", "by_values"});
  return std::bind_front(observe_replays, GateRuntime::read(settings, has_own_lockstep, false),
                         texts_of(settings["traces"].required()),
                         PassedOptions(settings, {"by_values"}, {"only", "ignore"}));
}

void judge_verdict(const JsonNode& report, Judgement& judgement) {
  const std::string trace = report["trace"].string(), verdict = report["verdict"].string();
  const std::size_t reasons = judgement.reasons.size();
  judge_caveats(report, trace, judgement);
  if (verdict == "diverged") {
    judgement.lower(GateStatus::fail,
                    cat(trace, " diverges at tick ", report["divergence"]["tick"].json()));
  } else if (verdict != "match" && verdict != "unverified") {
    judgement.lower(GateStatus::fail, cat(trace, " could not be replayed"));
  } else if ((verdict != "match" && judgement.reasons.size() == reasons) ||
             report["hashed_frames"].integer() == 0) {
    judgement.lower(GateStatus::partial, cat(trace, " is unverified: it ends with no state"));
  }
}

// Older records do not name the engine of the packaged runtime.
void judge_origin(const JsonNode& observed, const std::set<std::string>& engines,
                  const std::string& places, Judgement& judgement) {
  if (!observed["engine"].exists()) return;
  const std::string engine = observed["engine"].string();
  if (engines.contains(std::string(kEngineOfModels))) {
    judgement.lower(
        GateStatus::partial,
        cat(places, ": a trace was recorded from a model, so no original was compared"));
  } else if (engines.contains(engine)) {
    judgement.limits.push_back(cat(places, ": the packaged runtime is itself ", engine,
                                   ", so its own traces may be all that was compared"));
  }
}

void judge_replays(const JsonNode& observed, const Digest&, Judgement& judgement) {
  const std::vector<JsonNode> reports = observed["reports"].items();
  std::uint64_t frames = 0, hashed_frames = 0;
  std::set<std::string> ignored, engines;
  for (const JsonNode& report : reports) {
    judge_verdict(report, judgement);
    frames += report["frames"].unsigned_integer();
    hashed_frames += report["hashed_frames"].unsigned_integer();
    for (const std::string& field : report["ignored"].strings()) ignored.insert(field);
  }
  judge_exit(observed, judgement);
  const std::vector<JsonNode> traces = observed["traces"].items();
  for (const JsonNode& trace : traces) {
    engines.insert(trace["engine"].string());
    for (const std::string& field : trace["volatile"].strings()) ignored.insert(field);
    if (!trace["whole_state"].boolean()) ignored.insert("state that the values leave out");
  }
  if (traces.size() != reports.size() && judgement.worst != GateStatus::fail) {
    judgement.lower(GateStatus::fail, "not every trace has a report");
  }
  const std::string places = join(observed["places"].strings(), ", ");
  judge_origin(observed, engines, places, judgement);
  judgement.limits.push_back(cat(places, ": ", counted(reports.size(), "trace"), " from ",
                                 absl::StrJoin(engines, ", "), ", with the state compared on ",
                                 with_commas(hashed_frames), " of ", counted(frames, "step"),
                                 "; other play is not implied"));
  if (ignored.empty()) return;
  judgement.limits.push_back(cat(places, ": not compared: ", absl::StrJoin(ignored, ", ")));
}

absl::Status observe_traversal(const GateRuntime& runtime, const PassedOptions& options,
                               const GateContext& context, JsonWriter& record) {
  Words words = context.lockstep_command("traverse", runtime);
  options.append_to(words, context);
  std::string witnesses;
  for (int number = 1; witnesses.empty() || path_exists(witnesses); ++number) {
    witnesses = cat(context.evidence_folder, "/witnesses-", number);
  }
  words.insert(words.end(), {"--witnesses", witnesses});
  return run_for_reports(words, context, record);
}

GateObserver read_traversal(const JsonNode& settings, bool has_own_lockstep) {
  allow_settings(settings,
                 {"runtime", "media", "scenario", "seed", "campaign", "stages", "coarse", "threads",
                  "max_states", "max_depth", "max_time", "memory", "alphabet", "baseline"});
  return std::bind_front(
      observe_traversal, GateRuntime::read(settings, has_own_lockstep),
      PassedOptions(settings, {"campaign", "coarse"},
                    {"scenario", "seed", "stages", "threads", "max_states", "max_depth", "max_time",
                     "memory", "alphabet", "baseline"}));
}

std::string subject_of_search(const JsonNode& report) {
  const JsonNode stage = report["stage"];
  const std::string name = stage.is(JsonNode::Kind::string) ? stage.string() : "";
  return cat(report["scenario"].string(), name.empty() ? "" : " stage ", name);
}

// Returns what a pass must carry along.
Words judge_search(const JsonNode& report, Judgement& judgement) {
  const std::string subject = subject_of_search(report);
  const Words known = report["accepted"].strings();
  Words findings = report["findings"].required().strings();
  // Older reports have no caveats, which now repeat the notes.
  Words caveats = report["caveats"].exists() ? Words() : report["notes"].strings();
  std::erase_if(findings, [&](const std::string& one) { return std::ranges::count(known, one); });
  if (!findings.empty()) {
    judgement.lower(GateStatus::fail, cat(subject, ": ", excerpt(join(findings, ", "), 400)));
  }
  judge_caveats(report, subject, judgement);
  if (!known.empty()) caveats.push_back(cat(subject, " has known findings: ", join(known, ", ")));
  if (!report["complete"].boolean()) {
    judgement.lower(GateStatus::partial, cat(subject, ": the search is incomplete (",
                                             report["incomplete_because"].string(), ")"));
  } else if (!report["softlocks"].is(JsonNode::Kind::integer)) {
    caveats.push_back(cat(subject, " was not searched for softlocks"));
  }
  if (subject != report["scenario"].string()) {
    caveats.emplace_back("a stage is searched only from the entry states that were tried");
  }
  return caveats;
}

void judge_traversal(const JsonNode& observed, const Digest&, Judgement& judgement) {
  Words complete;
  for (const JsonNode& report : observed["reports"].items()) {
    std::ranges::move(judge_search(report, judgement), std::back_inserter(judgement.limits));
    if (report["complete"].boolean()) complete.push_back(subject_of_search(report));
  }
  judge_exit(observed, judgement);
  if (complete.empty() || judgement.worst == GateStatus::fail) return;
  judgement.limits.insert(judgement.limits.begin(),
                          cat(join(complete, ", "), " certified; later maps are not implied"));
}

}  // namespace

const GateKind kCheckGate = {"check", read_check, judge_check};
const GateKind kReplayGate = {"replay_state_hash", read_replays, judge_replays};
const GateKind kTraversalGate = {"campaign_traversal", read_traversal, judge_traversal};

}  // namespace lockstep
