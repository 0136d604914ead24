#include "verify/compare/coverage_recorder.h"
#include "replay/judge/reply_keys.h"

namespace lockstep::compare {

void CoverageRecorder::add(const Command& command, const Reply& expected, const Reply& actual) {
  const KeySet both = keys_given(expected) & keys_given(actual);
  names_.commands.seen.insert(command.name);
  if ((both & key::kEvents) != 0) {
    for (std::string& type : event_types(actual.events)) names_.events.seen.insert(std::move(type));
  }
  if ((both & key::kStatus) != 0 && actual.is_over()) {
    names_.endings.seen.emplace(name_of(*actual.status));
  }
  if ((both & key::kReached) != 0 && actual.reached != last_reached_) {
    last_reached_ = actual.reached;
    for (std::string& id : names_in(actual.reached)) names_.content.seen.insert(std::move(id));
  }
  // A hash that agrees vouches for the other side's values.
  if (!expected.has_state()) return;
  table_.flatten(expected.values.empty() ? actual.values : expected.values, fields_);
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
