#include "report/scenario_report.h"

#include "base/cat.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "report/junit.h"

namespace lockstep {
namespace {

constexpr std::size_t kProgressBarWidth = 30;

bool is_error(ExitCode code) {
  return code == ExitCode::bad_input || code == ExitCode::runtime_failed;
}

}  // namespace

std::string reason_of(const ScenarioResult& result) {
  constexpr std::string_view kErrorMark = "lockstep: error: ";
  const std::size_t error = result.notes.rfind(kErrorMark);
  const std::string text = error != std::string::npos
                               ? result.notes.substr(error + kErrorMark.size())
                           : result.output.empty() ? result.notes
                                                   : result.output;
  const std::string line = text.substr(0, text.find('\n'));
  return line.starts_with("lockstep: ") ? line.substr(line.find(' ') + 1) : line;
}

std::string outcome_name(ExitCode code) {
  constexpr const char* kNames[] = {"passed", "finding", "bad_input", "runtime_failed",
                                    "unverified"};
  return kNames[static_cast<int>(code)];
}

std::string scenarios_summary(std::span<const ScenarioResult> results) {
  constexpr const char* kWords[] = {"passed", "with a finding", "with bad input",
                                    "with a failed runtime", "unverified"};
  std::vector<std::string> counts;
  std::string lists;
  for (int code = 0; code <= static_cast<int>(ExitCode::inconclusive); ++code) {
    std::vector<std::string> names;
    for (const ScenarioResult& result : results) {
      if (static_cast<int>(result.code) == code) names.push_back(result.scenario);
    }
    if (names.empty()) continue;
    counts.push_back(cat(with_commas(names.size()), " ", kWords[code]));
    if (code != 0) lists += cat("  ", kWords[code], ": ", excerpt(join(names, ", "), 2000), "\n");
  }
  return cat(counted(results.size(), "scenario"), ": ", join(counts, ", "), "\n", lists);
}

std::string scenarios_progress(std::size_t done, std::size_t not_passed, std::size_t all) {
  std::string bar(done * kProgressBarWidth / all, '#');
  bar.resize(kProgressBarWidth, '.');
  return cat("[", bar, "] ", with_commas(done), " of ", counted(all, "scenario"),
             not_passed == 0 ? "" : cat(", ", with_commas(not_passed), " not passed"));
}

std::string scenario_error_json(const ScenarioResult& result) {
  JsonWriter json;
  json.begin_object().field("scenario", result.scenario);
  json.field("verdict", is_error(result.code) ? "error" : "unverified");
  return json.field("error", reason_of(result)).end_object().take();
}

std::string scenarios_junit(const std::string& command, std::span<const ScenarioResult> results) {
  std::vector<JunitCase> cases;
  cases.reserve(results.size());
  for (const ScenarioResult& result : results) {
    using enum JunitCase::Outcome;
    cases.push_back({result.scenario,
                     result.code == ExitCode::passed ? passed
                     : is_error(result.code)         ? error
                                                     : failure,
                     outcome_name(result.code), excerpt(reason_of(result), 500), result.output,
                     result.notes});
  }
  return junit_xml(command, cases);
}

}  // namespace lockstep
