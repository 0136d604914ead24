#include "verify/certify/gate.h"

#include <algorithm>

#include "base/cat.h"
#include "base/text.h"
#include "evidence/yaml/yaml.h"

namespace lockstep {
namespace {

// The last line that speaks of an error, or else the last line.
std::string telling_line(std::string text) {
  text.erase(text.find_last_not_of("\r\n") + 1);
  const std::size_t start = text.rfind('\n', text.rfind("error")) + 1;
  return text.substr(start, text.find('\n', start) - start);
}

}  // namespace

std::string_view name_of(GateStatus status) {
  constexpr std::string_view kNames[] = {"pass", "partial", "pending", "blocked", "fail"};
  return kNames[static_cast<int>(status)];
}

void Judgement::lower(GateStatus worse, const std::string& reason) {
  worst = std::max(worst, worse);
  reasons.push_back(reason);
}

void allow_settings(const JsonNode& settings, std::initializer_list<std::string_view> keys) {
  std::vector<std::string> known(keys.begin(), keys.end());
  known.insert(known.end(), {"blocked", "limits", "timeout"});
  for (const JsonNode& member : settings.members()) {
    if (std::ranges::count(known, member.key()) == 0) {
      member.fail(cat("unknown key", suggestion(member.key(), known)));
    }
  }
}

GateCommand GateCommand::read(const JsonNode& node,
                              std::initializer_list<std::string_view> needed) {
  GateCommand command{texts_of(node.required()), !node.is(JsonNode::Kind::array)};
  if (command.words.empty()) node.fail("is empty");
  for (const std::string_view placeholder : needed) {
    if (join(command.words, " ").find(placeholder) == std::string::npos) {
      node.fail(cat("must use ", placeholder, ", or it shows nothing about this candidate"));
    }
  }
  return command;
}

GateRuntime GateRuntime::read(const JsonNode& settings, bool has_own_lockstep, bool is_required) {
  const JsonNode node = settings["runtime"];
  if (is_required || !has_own_lockstep) node.required();
  GateRuntime runtime{optional_text_of(node), optional_text_of(settings["media"])};
  const bool is_built_in = runtime.spelling.find_first_of(":/.") == std::string::npos;
  if (is_built_in ? !has_own_lockstep : runtime.spelling.find("{package}") == std::string::npos) {
    node.fail("must come out of {package}, or it shows nothing about this candidate");
  }
  return runtime;
}

void expect_exit(const JsonNode& run, std::int64_t expected, Judgement& judgement) {
  const std::int64_t found = run["exit_status"].integer();
  judgement.has_evidence = true;
  if (found == expected) return;
  const std::string said = telling_line(run["errors"].string());
  judgement.lower(GateStatus::fail,
                  cat(excerpt(run["command"].string(), 200), ": expected exit status ", expected,
                      ", found ", found, said.empty() ? "" : ": ", excerpt(said, 300)));
}

void judge_caveats(const JsonNode& report, const std::string& subject, Judgement& judgement) {
  for (const JsonNode& caveat : report["caveats"].items()) {
    const std::string text = cat(subject, ": ", caveat["text"].string());
    if (caveat["prevents_pass"].boolean()) {
      judgement.lower(GateStatus::partial, text);
    } else {
      judgement.limits.push_back(text);
    }
  }
}

}  // namespace lockstep
