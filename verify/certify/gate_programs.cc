#include "base/cat.h"
#include "base/os/file.h"
#include "canonical/file_hash.h"
#include "evidence/yaml/yaml.h"
#include "verify/certify/gate_context.h"

// The gates that run a command of the plan and look at its exit status.
namespace lockstep {
namespace {

// From 126 on, a shell reports a program that did not start or that crashed.
constexpr std::int64_t kHighestOrdinaryExit = 125;

GateObserver read_own_command(const JsonNode& settings, bool) {
  allow_settings(settings, {"command", "partial_exit"});
  return [command = GateCommand::read(settings["command"], {"{package}"}),
          partial_exit = settings["partial_exit"].integer_or(0, 1, kHighestOrdinaryExit)](
             const GateContext& context, JsonWriter& record) {
    if (partial_exit != 0) record.field("partial_exit", partial_exit);
    return context.run_blank(context.expand(command), record).status();
  };
}

void judge_own_command(const JsonNode& observed, const Digest&, Judgement& judgement) {
  if (observed["exit_status"].integer() == observed["partial_exit"].integer_or(-1)) {
    return judgement.lower(GateStatus::partial, "its command did only part of the work");
  }
  expect_exit(observed, 0, judgement);
}

struct Fixtures {
  GateCommand command;
  std::vector<std::string> valid;
  std::vector<std::string> malformed;
  std::int64_t refusal_exit;
};

absl::Status run_fixtures(const GateCommand& command, const std::vector<std::string>& places,
                          const GateContext& context, JsonWriter& record) {
  record.begin_array();
  for (const std::string& place : places) {
    std::vector<std::string> files = {context.path(place)};
    if (is_folder(files[0])) {
      LOCKSTEP_ASSIGN(files, list_files(files[0]));
    }
    if (files.empty()) return bad_input(cat(place, ": holds no fixture"));
    for (const std::string& file : files) {
      LOCKSTEP_ASSIGN(const Digest hash, sha256_of_file(file));
      record.begin_object().field("sha256", hash.hex());
      LOCKSTEP_TRY(context.run_blank(context.expand(command, {{"{file}", file}}), record).status());
      record.end_object();
    }
  }
  record.end_array();
  return absl::OkStatus();
}

absl::Status observe_fixtures(const Fixtures& fixtures, const GateContext& context,
                              JsonWriter& record) {
  record.field("refusal_exit", fixtures.refusal_exit);
  LOCKSTEP_TRY(run_fixtures(fixtures.command, fixtures.valid, context, record.key("valid")));
  return run_fixtures(fixtures.command, fixtures.malformed, context, record.key("malformed"));
}

GateObserver read_fixtures(const JsonNode& settings, bool) {
  allow_settings(settings, {"command", "valid", "malformed", "refusal_exit"});
  return std::bind_front(
      observe_fixtures,
      Fixtures{GateCommand::read(settings["command"], {"{package}", "{file}"}),
               texts_of(settings["valid"].required()), texts_of(settings["malformed"]),
               settings["refusal_exit"].integer_or(2, 1, kHighestOrdinaryExit)});
}

void judge_fixtures(const JsonNode& observed, const Digest&, Judgement& judgement) {
  const std::vector<JsonNode> valid = observed["valid"].items();
  const std::vector<JsonNode> malformed = observed["malformed"].items();
  for (const JsonNode& run : valid) expect_exit(run, 0, judgement);
  for (const JsonNode& run : malformed) {
    expect_exit(run, observed["refusal_exit"].integer(1, kHighestOrdinaryExit), judgement);
  }
  if (valid.empty()) judgement.lower(GateStatus::fail, "no valid fixture was tried");
  if (malformed.empty()) judgement.lower(GateStatus::partial, "no malformed fixture was tried");
}

}  // namespace

const GateKind kCommandGate = {"command", read_own_command, judge_own_command};
const GateKind kParserFixturesGate = {"parser_fixtures", read_fixtures, judge_fixtures};

}  // namespace lockstep
