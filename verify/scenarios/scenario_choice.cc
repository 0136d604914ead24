#include "verify/scenarios/scenario_choice.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "base/cat.h"
#include "base/os/file.h"
#include "base/os/pattern.h"
#include "base/text.h"
#include "replay/trace/trace_reader.h"

namespace lockstep {
namespace {

constexpr std::size_t kLongestStem = 160;

bool is_alternative_of_another(const std::string& name, const Hello& hello) {
  const std::size_t mark = name.find('~');
  return mark != std::string::npos && std::ranges::count(hello.scenarios, name.substr(0, mark)) > 0;
}

std::vector<std::string> scenarios_matching(const std::string& pattern, const Hello& hello) {
  std::vector<std::string> found;
  const bool wants_alternatives = pattern.find('~') != std::string::npos;
  for (const std::string& name : hello.scenarios) {
    if (!fits_pattern(pattern, name)) continue;
    if (wants_alternatives || !is_alternative_of_another(name, hello)) found.push_back(name);
  }
  // A bare * is for the names, not for whatever JSON lies in the working folder.
  if (!found.empty() && !is_scenario_file(hello, pattern)) return found;
  for (const std::string& path : files_matching(pattern)) {
    if (is_scenario_file(hello, path)) found.push_back(path);
  }
  return found;
}

std::string plain_stem_of(const std::string& scenario) {
  std::string stem = scenario;
  if (is_regular_file(scenario)) {
    stem = file_name_of(scenario);
    stem = stem.substr(0, stem.rfind('.'));
  }
  for (char& c : stem) {
    if (!absl::ascii_isalnum(static_cast<unsigned char>(c)) && c != '_' && c != '~') c = '-';
  }
  return stem.empty() ? "default" : stem.substr(0, kLongestStem);
}

}  // namespace

absl::StatusOr<ScenarioChoice> choose_scenarios(std::span<const std::string> words,
                                                std::span<const Hello> runtimes) {
  std::vector<std::string> listed;
  for (const Hello& hello : runtimes) {
    listed.insert(listed.end(), hello.scenarios.begin(), hello.scenarios.end());
  }
  ScenarioChoice choice;
  std::set<std::string> seen;
  const auto add = [&](const std::string& scenario) {
    if (seen.insert(scenario).second) choice.scenarios.push_back(scenario);
    return true;
  };
  for (const std::string& word : words) {
    if (!is_pattern(word) || std::ranges::count(listed, word) > 0 || is_regular_file(word)) {
      add(word);
      continue;
    }
    bool has_match = false;
    for (const Hello& hello : runtimes) {
      for (const std::string& scenario : scenarios_matching(word, hello)) has_match = add(scenario);
    }
    choice.has_pattern |= has_match;
    if (has_match) continue;
    const auto is_a_file_for = [&](const Hello& hello) { return is_scenario_file(hello, word); };
    if (!listed.empty() || std::ranges::any_of(runtimes, is_a_file_for)) {
      return bad_input(
          cat("no scenario matches '", excerpt(word, 100), "'", suggestion(word, listed)));
    }
    add(word);  // A runtime that lists no names may know this one.
  }
  return choice;
}

std::vector<std::string> file_stems_of(std::span<const std::string> scenarios) {
  std::vector<std::string> stems;
  std::map<std::string, std::size_t> uses;
  for (const std::string& scenario : scenarios) {
    ++uses[absl::AsciiStrToLower(stems.emplace_back(plain_stem_of(scenario)))];
  }
  for (std::size_t at = 0; at < stems.size(); ++at) {
    if (uses[absl::AsciiStrToLower(stems[at])] == 1) continue;
    stems[at] += "." + sha256(scenarios[at]).hex().substr(0, 12);
  }
  return stems;
}

std::string output_for(const std::string& path, OutputKind kind, const std::string& stem) {
  if (path.empty()) return path;
  if (path.find("{}") != std::string::npos) return absl::StrReplaceAll(path, {{"{}", stem}});
  if (kind == OutputKind::folder) return path_in(path, stem);
  if (kind == OutputKind::trace && !is_named_as_trace(path)) return path_in(path, stem + ".jsonl");
  const std::string name = absl::AsciiStrToLower(file_name_of(path));
  const std::size_t ending = name.rfind(kind == OutputKind::trace ? ".jsonl" : ".");
  return std::string(path).insert(path.size() - name.size() + std::min(ending, name.size()),
                                  "-" + stem);
}

}  // namespace lockstep
