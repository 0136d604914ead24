#include "oracle/target/launch/scenarios.h"

#include <algorithm>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/json_document.h"
#include "base/os/pattern.h"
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

Scenarios::Source& Scenarios::add_source(const JsonNode& node, const JsonNode& profile,
                                         const Variables& common) {
  std::vector<std::string> known;
  for (const JsonNode& command : profile["commands"].members()) known.push_back(command.key());
  if (known.empty()) known = {"wait"};
  Source& source = sources_.emplace_back(Source{common, {}, std::nullopt});
  for (const JsonNode& name : node["commands"].items())
    source.commands.push_back(known[name.choice(known)]);
  if (node["commands"].exists() && source.commands.empty())
    node["commands"].fail("expected at least one command");
  return source;
}

absl::Status Scenarios::add_listed(std::size_t source) {
  const auto& [variables, commands, list] = sources_[source];
  const auto media = variables.find("media");
  LOCKSTEP_ASSIGN(const auto parts,
                  list->parts_of_media(media == variables.end() ? "" : media->second));
  for (const ScenarioList::Part& part : parts) {
    LOCKSTEP_ASSIGN(names_.emplace_back(), list->name_of(part, variables));
    if (!entries_.emplace(names_.back(), Entry{source, part}).second) {
      return bad_input(cat(part.path, ":", part.heading + 1, ": there is a scenario '",
                           excerpt(names_.back(), 100), "' already"));
    }
  }
  return absl::OkStatus();
}

Scenarios Scenarios::read(const JsonNode& profile, const Variables& common) {
  Scenarios scenarios;
  for (const JsonNode& scenario : profile["scenarios"].members()) {
    scenario.allow_only({"variables", "commands"});
    scenarios.names_.push_back(scenario.key());
    scenarios.entries_[scenario.key()].source = scenarios.sources_.size();
    read_variables(scenario["variables"],
                   scenarios.add_source(scenario, profile, common).variables);
  }
  for (const JsonNode& list : profile["scenario_lists"].members()) {
    scenarios.add_source(list, profile, common).list = ScenarioList::read(list);
    const absl::Status listed = scenarios.add_listed(scenarios.sources_.size() - 1);
    if (!listed.ok()) list.fail(message_of(listed));
  }
  if (scenarios.sources_.empty()) {
    scenarios.names_ = {"start"};
    scenarios.entries_["start"] = {};
    scenarios.sources_.push_back({common, {}, std::nullopt});
  }
  if (const JsonNode first = profile["default_scenario"]; first.exists()) {
    std::vector<std::string>& names = scenarios.names_;
    const auto found = std::ranges::find(names, first.string());
    if (found == names.end()) {
      first.fail(cat("no scenario '", excerpt(first.string(), 100), "'",
                     suggestion(first.string(), names)));
    } else {
      std::rotate(names.begin(), found, found + 1);
    }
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

std::vector<std::string> Scenarios::examples() const {
  std::vector<std::string> examples;
  std::vector<bool> has_one(sources_.size());
  for (const std::string& name : names_) {
    const std::size_t source = entries_.at(name).source;
    if (!has_one[source]) examples.push_back(name);
    has_one[source] = true;
  }
  return examples;
}

std::vector<std::string> Scenarios::scenario_files() const {
  std::set<std::string> patterns;
  for (const Source& source : sources_) {
    if (source.list)
      patterns.insert(source.list->scenario_files().begin(), source.list->scenario_files().end());
  }
  return {patterns.begin(), patterns.end()};
}

std::vector<std::string> Scenarios::split_off_parameters(const std::string& scenario) const {
  if (scenario.empty() && !names_.empty()) return {names_[0]};
  if (parameters_.empty() || entries_.contains(scenario) || is_regular_file(scenario))
    return {scenario};
  return absl::StrSplit(scenario, '+');
}

absl::StatusOr<Scenarios::Entry> Scenarios::find(const std::string& name) const {
  if (const auto found = entries_.find(name); found != entries_.end()) return found->second;
  if (!is_file_of_type(scenario_files(), name)) {
    return absl::NotFoundError(cat("no scenario '", excerpt(name, 100), "'",
                                   names_.empty()
                                       ? "; name a file such as " + join(scenario_files(), " or ")
                                       : suggestion(name, names_)));
  }
  for (std::size_t source = 0; source < sources_.size(); ++source) {
    const std::optional<ScenarioList>& list = sources_[source].list;
    if (!list || !is_file_of_type(list->scenario_files(), name)) continue;
    LOCKSTEP_ASSIGN(const auto parts, list->parts_of_file(name));
    if (parts.size() == 1) return Entry{source, parts[0]};
    if (!parts.empty()) {
      return bad_input(cat(name, ":", parts[1].heading + 1,
                           ": a second scenario starts here, and a scenario file holds one"));
    }
  }
  return bad_input(
      cat(name, R"(: no line of it starts a scenario, as the profile's "each" has it)"));
}

absl::StatusOr<std::vector<std::string>> Scenarios::commands_of(const std::string& scenario) const {
  LOCKSTEP_ASSIGN(const Entry entry, find(split_off_parameters(scenario)[0]));
  return sources_[entry.source].commands;
}

absl::StatusOr<Variables> Scenarios::variables_of(const std::string& scenario) const {
  const std::vector<std::string> parts = split_off_parameters(scenario);
  LOCKSTEP_ASSIGN(const Entry entry, find(parts[0]));
  const Source& source = sources_[entry.source];
  Variables variables = source.variables;
  for (const std::string& part : std::span(parts).subspan(1)) {
    const std::pair<std::string, std::string> setting =
        absl::StrSplit(part, absl::MaxSplits('=', 1));
    const auto parameter = parameters_.find(setting.first);
    if (parameter == parameters_.end()) {
      std::vector<std::string> known(parameters_.size());
      std::ranges::transform(parameters_, known.begin(),
                             [](const auto& range) { return range.first; });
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
  if (source.list) return source.list->variables_of(entry.part, std::move(variables));
  return variables;
}

}  // namespace lockstep::target
