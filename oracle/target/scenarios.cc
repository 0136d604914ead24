#include "oracle/target/scenarios.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/json_document.h"
#include "base/text.h"

namespace lockstep::target {

void read_variables(const JsonNode& node, Variables& variables) {
  for (const JsonNode& variable : node.members()) {
    for (const char* own : {"folder", "home", "media", "program", "seed"}) {
      if (variable.key() == own) variable.fail("Lockstep sets this variable");
    }
    variables[variable.key()] =
        variable.is(JsonNode::Kind::integer) ? variable.json() : variable.string();
  }
}

Scenarios Scenarios::read(const JsonNode& profile, const Variables& common) {
  Scenarios scenarios;
  for (const JsonNode& scenario : profile["scenarios"].members_from(profile["default_scenario"])) {
    scenario.allow_only({"variables"});
    scenarios.names_.push_back(scenario.key());
    read_variables(scenario["variables"], scenarios.variables_.emplace_back(common));
  }
  if (scenarios.names_.empty()) {
    scenarios.names_ = {"start"};
    scenarios.variables_ = {common};
  }
  for (const JsonNode& parameter : profile["parameters"].members()) {
    parameter.allow_only({"min", "max"});
    if (!profile["variables"][parameter.key()].exists())
      parameter.fail(R"(give its default in "variables")");
    const std::int64_t low = parameter["min"].integer();
    scenarios.parameters_[parameter.key()] = {low, parameter["max"].integer(low)};
  }
  return scenarios;
}

absl::StatusOr<Variables> Scenarios::variables_of(const std::string& scenario) const {
  std::vector<std::string> parts = {scenario.empty() ? names_[0] : scenario};
  if (!parameters_.empty() && std::ranges::count(names_, parts[0]) == 0)
    parts = absl::StrSplit(scenario, '+');
  const auto found = std::ranges::find(names_, parts[0]);
  if (found == names_.end()) {
    return absl::NotFoundError(
        cat("no scenario '", excerpt(parts[0], 100), "'", suggestion(parts[0], names_)));
  }
  Variables variables = variables_[static_cast<std::size_t>(found - names_.begin())];
  for (const std::string& part : std::span(parts).subspan(1)) {
    const std::pair<std::string, std::string> setting =
        absl::StrSplit(part, absl::MaxSplits('=', 1));
    const auto parameter = parameters_.find(setting.first);
    if (parameter == parameters_.end()) {
      std::vector<std::string> known(parameters_.size());
      std::ranges::transform(parameters_, known.begin(),
                             [](const auto& entry) { return entry.first; });
      return bad_input(
          cat("no parameter '", excerpt(setting.first, 60), "'", suggestion(setting.first, known)));
    }
    const auto [low, high] = parameter->second;
    std::int64_t number = 0;
    if (!absl::SimpleAtoi(setting.second, &number) || number < low || number > high) {
      return bad_input(cat("expected ", setting.first, "=N, with N from ", low, " to ", high));
    }
    variables[setting.first] = cat(number);
  }
  return variables;
}

}  // namespace lockstep::target
