#include "traverse/findings_baseline.h"

#include "base/cat.h"
#include "base/json_document.h"
#include "base/json_writer.h"
#include "base/os/file.h"

namespace lockstep {
namespace {

constexpr std::int64_t kFindingsBaselineVersion = 1;

}  // namespace

absl::StatusOr<FindingsBaseline> FindingsBaseline::load(const std::string& path) {
  LOCKSTEP_ASSIGN(const JsonDocument document, JsonDocument::load(path));
  const JsonNode root = document.root();
  root.format_version(kFindingsBaselineVersion);
  root.allow_only({"version", "findings"});
  FindingsBaseline baseline;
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

FindingsBaseline::Place FindingsBaseline::place_of(const TraversalReport& report) {
  return {file_name_of(report.scenario), report.seed, report.stage.value_or("")};
}

void FindingsBaseline::apply(TraversalReport& report) const {
  report.accepted.clear();
  const auto here = accepted_.find(place_of(report));
  if (here == accepted_.end()) return;
  for (const auto& [name, count] : report.findings()) {
    const auto known = here->second.find(name);
    if (known != here->second.end() && count <= known->second.count)
      report.accepted.push_back(name);
  }
}

std::vector<std::string> FindingsBaseline::gone_from(const TraversalReport& report) const {
  std::vector<std::string> gone;
  const auto here = accepted_.find(place_of(report));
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
  auto& here = accepted_[place_of(report)];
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
