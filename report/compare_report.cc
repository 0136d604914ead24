#include "report/compare_report.h"

#include <array>
#include <utility>

#include "base/cat.h"
#include "base/text.h"
#include "oracle/protocol/command_file.h"
#include "report/replay_report.h"

namespace lockstep {
namespace {

constexpr std::size_t kListedNames = 12;

std::array<std::pair<std::string_view, const CoveredNames*>, 4> covered_kinds(
    const CoverageReport& coverage) {
  return {{{"content", &coverage.content},
           {"commands", &coverage.commands},
           {"events", &coverage.events},
           {"endings", &coverage.endings}}};
}

std::string some_of(std::vector<std::string> names) {
  const std::size_t count = names.size();
  if (count <= kListedNames) return join(names, ", ");
  names.resize(kListedNames);
  return cat(join(names, ", "), " and ", with_commas(count - kListedNames), " more");
}

PageSection search_section(const CompareResult& result) {
  PageSection section{"search", {}};
  section.lines.push_back(cat("scenario ", result.start.scenario, ", seed ", result.start.seed));
  section.lines.push_back(cat(counted(result.replay.frames, "step"), " compared, ",
                              with_commas(result.explored_steps), " explored on the model alone"));
  for (const auto& [scenario, steps] : result.alternative_steps) {
    section.lines.push_back(cat("let pass: ", counted(steps, "step"),
                                " on which the oracle did as ", scenario, " does"));
  }
  if (!result.shrunk) return section;
  const ShrinkSummary& shrunk = *result.shrunk;
  section.lines.push_back(cat("shrunk from ", counted(shrunk.steps_before, "step"), " to ",
                              with_commas(shrunk.steps), " in ",
                              counted(shrunk.commands.size(), "command"),
                              shrunk.confirmed ? ", and confirmed from a blank start" : ""));
  section.lines.emplace_back(shrunk.minimal ? "no single command can be removed"
                                            : "it may shrink further, given more --shrink-time");
  return section;
}

PageSection coverage_section(const CoverageReport& coverage) {
  PageSection section{"coverage", {}};
  for (const auto& [kind, names] : covered_kinds(coverage)) {
    const std::size_t total = names->seen.size() + names->missed.size();
    if (total == 0) continue;
    std::string line = cat(kind, ": ", names->seen.size(), " of ", total);
    if (!names->missed.empty()) {
      line += "; not covered: " + some_of({names->missed.begin(), names->missed.end()});
    }
    section.lines.push_back(std::move(line));
  }
  std::vector<std::string> varied;
  std::vector<std::string> constant;
  for (const auto& [pointer, range] : coverage.ranges) {
    if (range.low == range.high) {
      constant.push_back(pointer);
    } else {
      varied.push_back(cat(pointer, " ", range.low, "..", range.high));
    }
  }
  if (!varied.empty()) section.lines.push_back("ranges: " + some_of(std::move(varied)));
  if (!constant.empty()) section.lines.push_back("never changed: " + some_of(std::move(constant)));
  return section;
}

void write_coverage(const CoverageReport& coverage, JsonWriter& json) {
  json.begin_object();
  for (const auto& [kind, names] : covered_kinds(coverage)) {
    json.key(kind).begin_object().field("seen", names->seen).field("missed", names->missed);
    json.end_object();
  }
  json.key("ranges").begin_object();
  for (const auto& [pointer, range] : coverage.ranges) {
    json.field(pointer, std::array{range.low, range.high});
  }
  json.end_object().end_object();
}

void write_shrunk(const ShrinkSummary& shrunk, JsonWriter& json) {
  json.begin_object().field("steps_before", shrunk.steps_before).field("steps", shrunk.steps);
  json.field("tests", shrunk.tests)
      .field("minimal", shrunk.minimal)
      .field("confirmed", shrunk.confirmed)
      .key("commands")
      .begin_array();
  for (const Command& command : shrunk.commands) json.raw(command_json(command));
  json.end_array().end_object();
}

}  // namespace

std::vector<PageSection> compare_sections(const CompareResult& result) {
  std::vector<PageSection> sections = {search_section(result), coverage_section(result.coverage)};
  if (sections.back().lines.empty()) sections.pop_back();
  return sections;
}

std::string compare_text(const CompareResult& result, const std::string& reproduce) {
  ReplayResult headed = result.replay;
  headed.trace = cat(headed.runtime, " against ", result.oracle);
  std::string text = replay_text(headed, reproduce, result.oracle);
  for (const PageSection& section : compare_sections(result)) {
    text += cat("  ", section.heading, ":\n");
    for (const std::string& line : section.lines) text += cat("    ", excerpt(line, 1000), "\n");
  }
  return text;
}

std::string compare_json(const CompareResult& result) {
  JsonWriter json;
  write_replay_members(result.replay, json.begin_object());
  json.field("oracle", result.oracle).field("scenario", result.start.scenario);
  json.field("seed", result.start.seed).field("explored_steps", result.explored_steps);
  write_coverage(result.coverage, json.key("coverage"));
  json.key("alternative_steps").begin_object();
  for (const auto& [scenario, steps] : result.alternative_steps) json.field(scenario, steps);
  json.end_object().key("shrunk");
  if (result.shrunk) {
    write_shrunk(*result.shrunk, json);
  } else {
    json.value(nullptr);
  }
  return json.end_object().take();
}

}  // namespace lockstep
