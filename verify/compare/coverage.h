#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "oracle/protocol.h"
#include "verify/compare/field_table.h"

namespace lockstep {

struct FieldRange {
  std::int64_t low = INT64_MAX;
  std::int64_t high = INT64_MIN;
};

struct CoveredNames {
  std::set<std::string> seen;
  /// Declared by either side, and not seen.
  std::set<std::string> missed;
};

/// What the compared steps went through. Steps that only the model explored do not count.
struct CoverageReport {
  void merge(const CoverageReport& other);

  CoveredNames content;
  CoveredNames commands;
  CoveredNames events;
  CoveredNames endings;                      ///< "won" and "lost".
  std::map<std::string, FieldRange> ranges;  ///< Of each integer and boolean, by JSON Pointer.
};

namespace guided {

class CoverageRecorder {
 public:
  /// Of a step that both sides accepted. The model's reply stands in for what the oracle omits.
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

}  // namespace guided
}  // namespace lockstep
