#include "verify/compare/coverage.h"

#include <algorithm>

namespace lockstep {
namespace {

void widen(FieldRange& range, const FieldRange& other) {
  range = {std::min(range.low, other.low), std::max(range.high, other.high)};
}

void merge_names(CoveredNames& names, const CoveredNames& other) {
  names.seen.insert(other.seen.begin(), other.seen.end());
  names.missed.insert(other.missed.begin(), other.missed.end());
  for (const std::string& name : names.seen) names.missed.erase(name);
}

}  // namespace

void CoverageReport::merge(const CoverageReport& other) {
  merge_names(content, other.content);
  merge_names(commands, other.commands);
  merge_names(events, other.events);
  merge_names(endings, other.endings);
  for (const auto& [pointer, range] : other.ranges) widen(ranges[pointer], range);
}

namespace guided {

void CoverageRecorder::add(const Command& command, const Reply& expected, const Reply& actual) {
  const auto either = [&](std::string Reply::*part) -> const std::string& {
    return (expected.*part).empty() ? actual.*part : expected.*part;
  };
  names_.commands.seen.insert(command.name);
  for (std::string& type : event_types(either(&Reply::events))) {
    names_.events.seen.insert(std::move(type));
  }
  if (actual.is_over()) names_.endings.seen.emplace(name_of(*actual.status));
  const std::string& reached = either(&Reply::reached);
  if (!reached.empty() && reached != last_reached_) {
    last_reached_ = reached;
    for (std::string& id : names_in(reached)) names_.content.seen.insert(std::move(id));
  }
  table_.flatten(either(&Reply::values), fields_);
  ranges_.resize(table_.size());
  for (const FieldValue& field : fields_) {
    if (field.is_number) widen(ranges_[field.id], {field.number, field.number});
  }
}

CoverageReport CoverageRecorder::report() const {
  CoverageReport report = names_;
  for (std::uint32_t id = 0; id < ranges_.size(); ++id) {
    if (ranges_[id].low <= ranges_[id].high) report.ranges[table_.pointer(id)] = ranges_[id];
  }
  return report;
}

}  // namespace guided
}  // namespace lockstep
