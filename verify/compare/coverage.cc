#include "verify/compare/coverage.h"

#include <algorithm>

namespace lockstep {
namespace {

void merge_names(CoveredNames& names, const CoveredNames& other) {
  names.seen.insert(other.seen.begin(), other.seen.end());
  names.missed.insert(other.missed.begin(), other.missed.end());
  for (const std::string& name : names.seen) names.missed.erase(name);
}

}  // namespace

void FieldRange::widen(const FieldRange& other) {
  *this = {std::min(low, other.low), std::max(high, other.high)};
}

void CoverageReport::merge(const CoverageReport& other) {
  merge_names(content, other.content);
  merge_names(commands, other.commands);
  merge_names(events, other.events);
  merge_names(endings, other.endings);
  for (const auto& [pointer, range] : other.ranges) ranges[pointer].widen(range);
}

}  // namespace lockstep
