#include "report/junit.h"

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

std::string junit_case(const ReplayResult& result, const std::string& reproduce) {
  std::string xml =
      cat(R"(    <testcase classname="lockstep.replay" name=")", xml_text(result.trace), "\">\n");
  const std::string text = xml_text(replay_text(result, reproduce), true);
  if (result.verdict == Verdict::error) {
    const std::string message = message_of(result.error);
    xml += cat(R"(      <error type=")",
               is_runtime_failure(result.error) ? "runtime_failed" : "bad_input", R"(" message=")",
               xml_text(message.substr(0, message.find('\n'))), "\">", xml_text(message, true),
               "</error>\n");
  } else if (result.exit_code() != ExitCode::passed) {
    xml += cat(R"(      <failure type=")", name_of(result.verdict), R"(" message=")",
               xml_text(replay_headline(result)), "\">", text, "</failure>\n");
  } else {
    xml += cat("      <system-out>", text, "</system-out>\n");
  }
  if (!result.warnings.empty()) {
    xml +=
        cat("      <system-err>", xml_text(join(result.warnings, "\n"), true), "</system-err>\n");
  }
  return xml + "    </testcase>\n";
}

}  // namespace

std::string junit_xml(std::span<const ReplayResult> results,
                      std::span<const std::string> reproduce) {
  std::string cases;
  std::size_t failures = 0;
  std::size_t errors = 0;
  for (std::size_t at = 0; at < results.size(); ++at) {
    cases += junit_case(results[at], reproduce[at]);
    if (results[at].exit_code() == ExitCode::passed) continue;
    ++(results[at].verdict == Verdict::error ? errors : failures);
  }
  const std::string totals = cat(R"( tests=")", results.size(), R"(" failures=")", failures,
                                 R"(" errors=")", errors, "\"");
  return cat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites", totals,
             ">\n  <testsuite name=\"lockstep replay\"", totals, ">\n", cases,
             "  </testsuite>\n</testsuites>\n");
}

}  // namespace lockstep
