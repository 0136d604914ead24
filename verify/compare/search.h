#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "replay/judge/comparison_gaps.h"
#include "verify/compare/runtime_pair.h"

namespace lockstep::compare {

struct SearchTally {
  explicit SearchTally(const FieldMask& mask) : gaps(mask) {}

  std::uint64_t steps = 0;
  std::uint64_t opening_steps = 0;
  std::uint64_t hashed_steps = 0;
  std::uint64_t stateless_steps = 0;  ///< Accepted by the oracle, which gave no state.
  std::uint64_t explored_steps = 0;
  ComparisonGaps gaps;
  /// The first command that only one side listed, though both answered it alike.
  std::string unlisted;
  CoverageReport coverage;
  std::map<std::string, std::uint64_t> alternative_steps;
};

/// Compares paths, on one thread for each pair, until the sides differ or the budget ends. Work is
/// planned in rounds and judged in the order of the plan, so the pairs' number changes nothing.
/// `tally` is kept up to date even if a runtime fails, or the run is told to stop.
absl::StatusOr<std::optional<Counterexample>> search(Context& context,
                                                     std::vector<RuntimePair>& pairs,
                                                     SearchTally& tally);

}  // namespace lockstep::compare
