#include "replay/judge/comparison_gaps.h"

#include "base/cat.h"
#include "base/text.h"

namespace lockstep {
namespace {

bool has_a_match(const std::string& pattern, std::string_view values) {
  const PointerSet one = PointerSet::parse({&pattern, 1}).value();
  bool found = false;
  for_each_field(values, [&](std::string_view pointer, std::string_view /*value*/) {
    found = found || one.covers(pointer);
  });
  return found;
}

}  // namespace

void ComparisonGaps::observe(const Reply& expected, const Reply& actual, const FieldMask& mask) {
  saw_events_ |= !expected.events.empty();
  steps_with_unjudged_events_ +=
      expected.ok() && expected.events.empty() && actual.events.size() > 2;
  saw_values_ |= !expected.values.empty();
  for (const std::string& pattern : mask.only.patterns()) {
    if (matched_.contains(pattern)) continue;
    if (pattern.starts_with("/@") || has_a_match(pattern, expected.values))
      matched_.insert(pattern);
  }
}

void ComparisonGaps::merge(const ComparisonGaps& other) {
  matched_.insert(other.matched_.begin(), other.matched_.end());
  saw_values_ |= other.saw_values_;
  saw_events_ |= other.saw_events_;
  steps_with_unjudged_events_ += other.steps_with_unjudged_events_;
}

std::vector<std::string> ComparisonGaps::warnings(const FieldMask& mask) const {
  std::vector<std::string> found;
  for (const std::string& pattern : mask.only.patterns()) {
    if (!saw_values_ || matched_.contains(pattern)) continue;
    found.push_back(cat("--only ", pattern, " never matched a field"));
  }
  if (saw_events_ && steps_with_unjudged_events_ > 0 && mask.counts("/@events")) {
    found.push_back(cat("on ", counted(steps_with_unjudged_events_, "step"),
                        R"( only the model gave "events", so they were not compared; )",
                        R"(let the oracle write "events":[] when there are none)"));
  }
  return found;
}

}  // namespace lockstep
