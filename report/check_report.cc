#include "report/check_report.h"

#include "base/cat.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "oracle/protocol/command_file.h"
#include "report/caveats.h"

namespace lockstep {
namespace {

using CheckOutcome = CheckResult::Outcome;

constexpr std::size_t kCheckNameWidth = 15;
constexpr std::size_t kFindingFieldsShown = 8;

const char* check_outcome_name(CheckOutcome outcome) {
  if (outcome == CheckOutcome::skipped) return "skipped";
  return outcome == CheckOutcome::passed ? "passed" : "failed";
}

const char* check_verdict(const CheckReport& report) {
  if (report.exit_code() == ExitCode::inconclusive) return "unverified";
  return report.exit_code() == ExitCode::passed ? "passed" : "failed";
}

std::string check_finding_text(const Finding& finding) {
  const std::string indent(kCheckNameWidth + 11, ' ');
  std::string text = cat(indent, finding.place(), "\n");
  for (std::size_t shown = 0; const FieldDifference& field : finding.divergence.fields) {
    if (shown++ == kFindingFieldsShown) {
      return cat(text, indent, "and ",
                 counted(finding.divergence.fields.size() - kFindingFieldsShown, "more field"),
                 "\n");
    }
    text += cat(indent, printable(field.path), ": expected ",
                excerpt(field.expected.value_or("nothing"), 70), ", found ",
                excerpt(field.actual.value_or("nothing"), 70), "\n");
  }
  return text;
}

void write_check_finding(const Finding& finding, JsonWriter& json) {
  json.begin_object().field("tick", finding.divergence.tick);
  json.field("command_sequence", finding.commands.size()).key("fields").begin_array();
  for (const FieldDifference& field : finding.divergence.fields) {
    json.begin_object().field("path", field.path);
    if (field.expected) json.key("expected").raw(*field.expected);
    if (field.actual) json.key("actual").raw(*field.actual);
    json.end_object();
  }
  json.end_array().key("commands").begin_array();
  for (const Command& command : finding.commands) json.raw(command_json(command));
  json.end_array().end_object();
}

}  // namespace

std::string check_text(const CheckReport& report) {
  std::string text = cat(printable(report.runtime), ": scenario ", printable(report.start.scenario),
                         ", seed ", report.start.seed, ", ", counted(report.steps, "step"), "\n");
  for (const CheckResult& result : report.results) {
    std::string columns = result.finding ? "FAILED" : check_outcome_name(result.outcome);
    columns.resize(9, ' ');
    columns += result.name;
    columns.resize(9 + kCheckNameWidth, ' ');
    text += cat("  ", columns, result.detail, "\n");
    if (result.finding) text += check_finding_text(*result.finding);
  }
  return cat(text, caveats_text(report.caveats), check_verdict(report), ": ",
             report.count(CheckOutcome::failed), " failed, ", report.count(CheckOutcome::passed),
             " passed, ", report.count(CheckOutcome::skipped), " skipped\n");
}

std::string check_json(const CheckReport& report) {
  JsonWriter json;
  json.begin_object().field("runtime", report.runtime).field("scenario", report.start.scenario);
  json.field("seed", report.start.seed).field("steps", report.steps);
  json.field("verdict", check_verdict(report)).key("checks").begin_array();
  for (const CheckResult& result : report.results) {
    json.begin_object().field("name", result.name);
    json.field("outcome", check_outcome_name(result.outcome)).field("detail", result.detail);
    json.key("finding");
    if (result.finding) {
      write_check_finding(*result.finding, json);
    } else {
      json.value(nullptr);
    }
    json.end_object();
  }
  write_caveats(report.verdict().caveats(), json.end_array());
  return json.end_object().take();
}

}  // namespace lockstep
