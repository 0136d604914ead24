#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "replay/divergence.h"

namespace lockstep {

/// Notices what a user would take for compared, though it was not.
class ComparisonGaps {
 public:
  /// Of a reset or a step.
  void observe(const Reply& expected, const Reply& actual, const FieldMask& mask);
  void merge(const ComparisonGaps& other);
  [[nodiscard]] std::vector<std::string> warnings(const FieldMask& mask) const;

 private:
  std::set<std::string> matched_;  // Of the mask's `only`.
  bool saw_values_ = false;
  bool saw_events_ = false;
  std::uint64_t steps_with_unjudged_events_ = 0;
};

}  // namespace lockstep
