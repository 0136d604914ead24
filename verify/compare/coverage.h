#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace lockstep {

struct FieldRange {
  void widen(const FieldRange& other);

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

}  // namespace lockstep
