#pragma once

#include <string>
#include <vector>

#include "oracle/protocol.h"
#include "verify/compare/coverage.h"
#include "verify/compare/field_table.h"

namespace lockstep::compare {

class CoverageRecorder {
 public:
  /// Of a step that both sides accepted. What only one side gave was not compared, so it is not
  /// covered.
  void add(const Command& command, const Reply& expected, const Reply& actual);
  /// Has no `missed` names.
  [[nodiscard]] CoverageReport report() const;

 private:
  CoverageReport names_;
  std::string last_reached_;
  FieldTable table_;
  std::vector<FieldValue> fields_;
  std::vector<FieldRange> ranges_;
};

}  // namespace lockstep::compare
