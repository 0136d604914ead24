#include "report/junit.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "base/cat.h"
#include "base/text.h"
#include "report/replay_report.h"

namespace lockstep {
namespace {

// XML 1.0 has no way to write control characters, U+FFFE or U+FFFF, so those are spelled out.
std::string xml_text(std::string_view text, bool keep_lines = false) {
  return absl::StrReplaceAll(printable(text, keep_lines), {{"&", "&amp;"},
                                                           {"<", "&lt;"},
                                                           {">", "&gt;"},
                                                           {"\"", "&quot;"},
                                                           {"\xEF\xBF\xBE", "\\ufffe"},
                                                           {"\xEF\xBF\xBF", "\\uffff"}});
}

std::string case_xml(const std::string& command, const JunitCase& test) {
  std::string xml = cat(R"(    <testcase classname="lockstep.)", command, R"(" name=")",
                        xml_text(test.name), "\">\n");
  if (test.outcome == JunitCase::Outcome::passed) {
    xml += cat("      <system-out>", xml_text(test.text, true), "</system-out>\n");
  } else {
    const char* tag = test.outcome == JunitCase::Outcome::error ? "error" : "failure";
    xml += cat("      <", tag, R"( type=")", test.type, R"(" message=")", xml_text(test.message),
               "\">", xml_text(test.text, true), "</", tag, ">\n");
  }
  if (!test.warnings.empty()) {
    xml += cat("      <system-err>", xml_text(test.warnings, true), "</system-err>\n");
  }
  return xml + "    </testcase>\n";
}

JunitCase junit_case(const ReplayResult& result, const std::string& reproduce) {
  using enum JunitCase::Outcome;
  const std::string warnings = join(result.warnings, "\n");
  if (result.verdict == Verdict::error) {
    const std::string message = message_of(result.error);
    return {result.trace,
            error,
            is_runtime_failure(result.error) ? "runtime_failed" : "bad_input",
            message.substr(0, message.find('\n')),
            message,
            warnings};
  }
  return {result.trace,
          result.exit_code() == ExitCode::passed ? passed : failure,
          std::string(name_of(result.verdict)),
          replay_headline(result),
          replay_text(result, reproduce),
          warnings};
}

}  // namespace

std::string junit_xml(const std::string& command, std::span<const JunitCase> cases) {
  std::string body;
  for (const JunitCase& test : cases) body += case_xml(command, test);
  const auto count = [&](JunitCase::Outcome outcome) {
    return std::ranges::count(cases, outcome, &JunitCase::outcome);
  };
  const std::string totals =
      cat(R"( tests=")", cases.size(), R"(" failures=")", count(JunitCase::Outcome::failure),
          R"(" errors=")", count(JunitCase::Outcome::error), "\"");
  return cat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites", totals,
             ">\n  <testsuite name=\"lockstep ", command, "\"", totals, ">\n", body,
             "  </testsuite>\n</testsuites>\n");
}

std::string junit_xml(std::span<const ReplayResult> results,
                      std::span<const std::string> reproduce) {
  std::vector<JunitCase> cases;
  cases.reserve(results.size());
  for (std::size_t at = 0; at < results.size(); ++at) {
    cases.push_back(junit_case(results[at], reproduce[at]));
  }
  return junit_xml("replay", cases);
}

}  // namespace lockstep
