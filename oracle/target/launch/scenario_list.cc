#include "oracle/target/launch/scenario_list.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/json_document.h"
#include "base/os/pattern.h"
#include "base/text.h"

namespace lockstep::target {
namespace {

Regex read_regex(const JsonNode& node) {
  const absl::StatusOr<Regex> regex = Regex::compile(node.string());
  if (!regex.ok()) node.fail(message_of(regex.status()));
  return regex.value_or(Regex());
}

void add_place_variables(const ScenarioList::Part& part, Variables& variables) {
  const std::string name = file_name_of(part.path);
  variables["path"] = absolute_path(part.path);
  variables["stem"] = name.substr(0, name.rfind('.'));
  if (part.lines) variables["part"] = part.label;
}

}  // namespace

ScenarioList::Variable ScenarioList::read_variable(const JsonNode& node) {
  for (const char* own :
       {"folder", "home", "media", "program", "seed", "path", "stem", "part", "text"}) {
    if (node.key() == own) node.fail("Lockstep sets this variable");
  }
  Variable variable;
  variable.name = node.key();
  if (node.is(JsonNode::Kind::integer)) {
    variable.text.text = node.json();
  } else if (!node.is(JsonNode::Kind::object)) {
    variable.text = Template::read(node);
  } else {
    node.allow_only({"find", "in", "replace"});
    variable.text = Template::read(node["find"]);
    variable.search = read_regex(node["find"]);
    variable.searches_file = node["in"].exists() && node["in"].choice({"part", "file"}) == 1;
    for (const JsonNode& replacement : node["replace"].members()) {
      variable.replacements[replacement.key()] = replacement.string();
    }
  }
  return variable;
}

ScenarioList ScenarioList::read(const JsonNode& node) {
  node.allow_only({"comment", "files", "scenario_files", "each", "name", "variables", "commands"});
  ScenarioList list;
  list.files_ = node["files"].strings();
  list.scenario_files_ = node["scenario_files"].strings();
  if (list.files_.empty() && list.scenario_files_.empty()) {
    node.fail(R"(expected "files" or "scenario_files")");
  }
  if (node["each"].exists()) list.heading_ = read_regex(node["each"]);
  list.name_ = node["name"].exists()
                   ? Template::read(node["name"])
                   : Template{list.heading_ ? "${stem}:${part}" : "${stem}", node.place(), ""};
  for (const JsonNode& variable : node["variables"].members_as_written()) {
    list.variables_.push_back(read_variable(variable));
    if (list.variables_.back().search && !list.heading_) variable.fail(R"("find" needs "each")");
  }
  return list;
}

absl::StatusOr<std::vector<ScenarioList::Part>> ScenarioList::parts_of_file(
    const std::string& path) const {
  if (!heading_) {
    if (!is_regular_file(path)) return bad_input(cat(path, ": there is no such file"));
    return std::vector<Part>{{path, nullptr, 0, 0, ""}};
  }
  LOCKSTEP_ASSIGN(const std::string text, read_text(path));
  const auto lines = std::make_shared<std::vector<std::string>>();
  std::vector<Part> parts;
  for (const auto piece : absl::StrSplit(text, '\n')) {
    std::string& line = lines->emplace_back(piece);
    if (line.ends_with('\r')) line.pop_back();
    if (std::optional<std::string> label = heading_->find(line)) {
      parts.push_back({path, lines, lines->size() - 1, 0, *std::move(label)});
    }
    if (!parts.empty()) parts.back().end = lines->size();
  }
  return parts;
}

absl::StatusOr<std::vector<ScenarioList::Part>> ScenarioList::parts_of_media(
    const std::string& media) const {
  std::vector<Part> parts;
  if (files_.empty()) return parts;
  if (media.empty()) return bad_input(R"("files" needs "media")");
  const bool has_folder = is_folder(media);
  LOCKSTEP_ASSIGN(const std::vector<std::string> paths,
                  has_folder ? list_files(media) : std::vector{media});
  for (const std::string& path : paths) {
    const std::string name = has_folder ? relative_path(path, media) : file_name_of(path);
    const auto matches = [&](const std::string& pattern) { return fits_pattern(pattern, name); };
    if (std::ranges::none_of(files_, matches)) continue;
    LOCKSTEP_ASSIGN(const std::vector<Part> own, parts_of_file(path));
    parts.insert(parts.end(), own.begin(), own.end());
  }
  if (parts.empty()) return bad_input(cat("it finds no scenario in ", media));
  return parts;
}

absl::StatusOr<std::string> ScenarioList::value_of(const Variable& variable, const Part& part,
                                                   const Variables& variables) {
  if (!variable.search) return variable.text.expand(variables);
  const std::size_t end = variable.searches_file ? part.lines->size() : part.end;
  for (std::size_t at = variable.searches_file ? 0 : part.heading; at < end; ++at) {
    if (const std::optional<std::string> found = variable.search->find((*part.lines)[at])) {
      return absl::StrReplaceAll(*found, variable.replacements);
    }
  }
  return bad_input(cat(part.path, ":", part.heading + 1, ": no line of this ",
                       variable.searches_file ? "file" : "part", " matches '", variable.text.text,
                       "', which ", variable.text.place, " looks for"));
}

// It works out no more variables than it needs, since every part is named at each start.
absl::StatusOr<std::string> ScenarioList::name_of(const Part& part, Variables variables) const {
  Variables few = variables;
  add_place_variables(part, few);
  for (const Variable& variable : variables_) few.erase(variable.name);
  for (const Variable& variable : variables_) {
    if (absl::StatusOr<std::string> name = name_.expand(few); name.ok()) return name;
    absl::StatusOr<std::string> value = value_of(variable, part, few);
    if (!value.ok()) break;
    few[variable.name] = *std::move(value);
  }
  LOCKSTEP_ASSIGN(const Variables all, variables_of(part, std::move(variables)));
  return name_.expand(all);
}

absl::StatusOr<Variables> ScenarioList::variables_of(const Part& part, Variables variables) const {
  add_place_variables(part, variables);
  if (part.lines) {
    const std::span body = std::span(*part.lines).first(part.end).subspan(part.heading + 1);
    variables["text"] = join(body, "\n");
  }
  for (const Variable& variable : variables_) {
    LOCKSTEP_ASSIGN(std::string value, value_of(variable, part, variables));
    variables[variable.name] = std::move(value);
  }
  return variables;
}

}  // namespace lockstep::target
