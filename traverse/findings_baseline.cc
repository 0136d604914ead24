#include "traverse/findings_baseline.h"

#include "base/cat.h"
#include "base/json_document.h"
#include "base/json_writer.h"
#include "base/os/file.h"
#include "base/text.h"

namespace lockstep {
namespace {

// A name that only happens to be a file's too has no ending.
bool names_a_file(const std::string& scenario) {
  return is_scenario_file(scenario) ||
         (file_name_of(scenario).find('.') != std::string::npos && is_regular_file(scenario));
}

constexpr std::int64_t kFindingsBaselineVersion = 1;

}  // namespace

absl::StatusOr<FindingsBaseline> FindingsBaseline::load(const std::string& path) {
  LOCKSTEP_ASSIGN(const JsonDocument document, JsonDocument::load(path));
  const JsonNode root = document.root();
  root.format_version(kFindingsBaselineVersion);
  root.allow_only({"version", "findings"});
  FindingsBaseline baseline(path);
  for (const JsonNode& item : root["findings"].required().items()) {
    item.allow_only({"scenario", "seed", "stage", "finding", "count", "reason"});
    const Place place{item["scenario"].string(),
                      item["seed"].exists() ? item["seed"].unsigned_integer() : 0,
                      item["stage"].string_or("")};
    const Acceptance acceptance{static_cast<std::uint64_t>(item["count"].integer_or(1, 1)),
                                item["reason"].string_or("")};
    if (!baseline.accepted_[place].emplace(item["finding"].string(), acceptance).second) {
      item.fail("this finding is listed twice");
    }
  }
  LOCKSTEP_TRY(document.status());
  return baseline;
}

FindingsBaseline::Place FindingsBaseline::place_of(const TraversalReport& report) const {
  std::string scenario = report.scenario;
  if (names_a_file(scenario)) {
    scenario = relative_path(scenario, folder_of(path_));
    if (scenario == file_name_of(scenario)) scenario = "./" + scenario;
  }
  return {scenario, report.seed, report.stage.value_or("")};
}

FindingsBaseline::Place FindingsBaseline::listed_place_of(const TraversalReport& report) const {
  Place place = place_of(report);
  if (!accepted_.contains(place)) std::get<0>(place) = file_name_of(report.scenario);
  return place;
}

void FindingsBaseline::apply(TraversalReport& report) const {
  report.accepted.clear();
  const auto here = accepted_.find(listed_place_of(report));
  if (here == accepted_.end()) return;
  std::vector<std::string> excused;
  for (const auto& [name, count] : report.findings()) {
    const auto known = here->second.find(name);
    if (known == here->second.end() || count > known->second.count) continue;
    report.accepted.push_back(name);
    const std::uint64_t most = known->second.count;
    excused.push_back(count == most ? name : cat(name, " (", count, ", and it allows ", most, ")"));
  }
  if (excused.empty()) return;
  report.caveats.push_back(
      {Caveat::Kind::let_through, cat("the baseline excuses ", counted(excused.size(), "finding"),
                                      ": ", excerpt(join(excused, ", "), 600))});
  if (names_a_file(report.scenario) && here->first != place_of(report)) {
    report.caveats.push_back(
        {Caveat::Kind::assumed,
         cat("the baseline has only the bare name ", file_name_of(report.scenario),
             ", which may mean a file in another folder; --update-baseline writes the path")});
  }
}

std::vector<std::string> FindingsBaseline::gone_from(const TraversalReport& report) const {
  std::vector<std::string> gone;
  const auto here = accepted_.find(listed_place_of(report));
  if (here == accepted_.end() || !report.complete) return gone;
  const auto findings = report.findings();
  for (const auto& [name, acceptance] : here->second) {
    const bool was_sought = name.starts_with("softlock")
                                ? report.softlocks.has_value()
                                : !name.starts_with("unreached") || report.not_seen.empty();
    if (was_sought && !findings.contains(name)) gone.push_back(name);
  }
  return gone;
}

void FindingsBaseline::update(const TraversalReport& report) {
  // Entries under a bare name become this file's.
  auto listed = accepted_.extract(listed_place_of(report));
  auto& here = accepted_[place_of(report)];
  if (listed) here = std::move(listed.mapped());
  for (const std::string& name : gone_from(report)) here.erase(name);
  for (const auto& [name, count] : report.findings()) {
    here[name].count = report.complete ? count : std::max(count, here[name].count);
  }
}

std::string FindingsBaseline::text() const {
  std::string lines;
  for (const auto& [place, findings] : accepted_) {
    const auto& [scenario, seed, stage] = place;
    for (const auto& [name, acceptance] : findings) {
      JsonWriter json;
      json.begin_object().field("scenario", scenario);
      if (seed != 0) json.field("seed", seed);
      if (!stage.empty()) json.field("stage", stage);
      json.field("finding", name)
          .field("count", acceptance.count)
          .field("reason", acceptance.reason);
      lines += cat(lines.empty() ? "\n  " : ",\n  ", json.end_object().text());
    }
  }
  return cat("{\"version\":", kFindingsBaselineVersion, ",\"findings\":[", lines, "\n]}\n");
}

}  // namespace lockstep
