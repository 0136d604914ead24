#include "report/junit.h"

#include <algorithm>

#include <pugixml.hpp>
#include <sstream>
#include "absl/strings/str_replace.h"
#include "base/cat.h"
#include "base/text.h"
#include "report/replay_report.h"

namespace lockstep {
namespace {

// XML 1.0 has no way to write control characters, U+FFFE or U+FFFF, so those are spelled out.
std::string xml_text(std::string_view text, bool keep_lines = false) {
  return absl::StrReplaceAll(printable(text, keep_lines),
                             {{"\xEF\xBF\xBE", "\\ufffe"}, {"\xEF\xBF\xBF", "\\uffff"}});
}

void add_case(const std::string& command, const JunitCase& test, pugi::xml_node suite) {
  pugi::xml_node node = suite.append_child("testcase");
  node.append_attribute("classname") = cat("lockstep.", command).c_str();
  node.append_attribute("name") = xml_text(test.name).c_str();
  const bool has_passed = test.outcome == JunitCase::Outcome::passed;
  const char* const problem = test.outcome == JunitCase::Outcome::error ? "error" : "failure";
  pugi::xml_node outcome = node.append_child(has_passed ? "system-out" : problem);
  outcome.text() = xml_text(test.text, true).c_str();
  if (!has_passed) {
    outcome.append_attribute("type") = test.type.c_str();
    outcome.append_attribute("message") = xml_text(test.message).c_str();
  }
  if (!test.warnings.empty()) {
    node.append_child("system-err").text() = xml_text(test.warnings, true).c_str();
  }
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
  pugi::xml_document document;
  pugi::xml_node all = document.append_child("testsuites");
  pugi::xml_node suite = all.append_child("testsuite");
  suite.append_attribute("name") = cat("lockstep ", command).c_str();
  for (pugi::xml_node node : {all, suite}) {
    node.append_attribute("tests") = cases.size();
    node.append_attribute("failures") =
        std::ranges::count(cases, JunitCase::Outcome::failure, &JunitCase::outcome);
    node.append_attribute("errors") =
        std::ranges::count(cases, JunitCase::Outcome::error, &JunitCase::outcome);
  }
  for (const JunitCase& test : cases) add_case(command, test, suite);
  std::ostringstream xml;
  document.save(xml, "  ");
  return xml.str();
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
