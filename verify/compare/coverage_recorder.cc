#include "verify/compare/coverage_recorder.h"

namespace lockstep::compare {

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
    if (field.is_number) ranges_[field.id].widen({field.number, field.number});
  }
}

CoverageReport CoverageRecorder::report() const {
  CoverageReport report = names_;
  for (std::uint32_t id = 0; id < ranges_.size(); ++id) {
    if (ranges_[id].low <= ranges_[id].high) report.ranges[table_.pointer(id)] = ranges_[id];
  }
  return report;
}

}  // namespace lockstep::compare
