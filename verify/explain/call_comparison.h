#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "verify/explain/step_log.h"

namespace lockstep::explain {

/// Holds the calls of two sides against each other. A function is at fault if it was given the same
/// on both sides, and yet did something else before any of its callees did.
class CallComparison {
 public:
  /// `harmless` are the paths of values that differed before the step.
  CallComparison(const std::array<StepLog, 2>& logs, const std::vector<std::string>& harmless);

  /// For a write that differs, made within that call of one side and at that time. Nothing if no
  /// call before it differs, so that the writer itself is at fault.
  [[nodiscard]] std::optional<Suspect> blame(std::size_t side, std::size_t call,
                                             std::uint64_t time);
  /// For the step as a whole.
  [[nodiscard]] std::optional<Suspect> blame() { return blame(kActual, 0, UINT64_MAX); }

 private:
  using Pair = std::array<std::size_t, 2>;  // A call on each side, or ElementPair::kAbsent.
  using Scalars = std::map<std::string, std::string>;

  [[nodiscard]] const native::StepRecord::Call& call_on(std::size_t side, Pair pair) const {
    return logs_[side].record.calls[pair[side]];
  }
  [[nodiscard]] std::vector<Pair> callees_of(Pair pair) const;
  [[nodiscard]] bool is_harmless(const std::string& name) const;
  [[nodiscard]] std::string first_difference(Pair pair, bool of_inputs) const;
  [[nodiscard]] bool has_same_inputs(Pair pair) const;
  [[nodiscard]] std::optional<Suspect> blame_within(Pair pair, std::uint64_t until) const;
  [[nodiscard]] std::optional<Suspect> blame_caller(Pair callee, std::string why) const;

  const std::array<StepLog, 2>& logs_;
  std::set<std::string> harmless_;
};

/// The innermost frame of the game's own code; null if there is none.
[[nodiscard]] const target::Frame* own_frame(const std::vector<target::Frame>& frames);

/// The place in the actual side's code that goes with one in the expected side's: as many lines
/// into the function of the same name.
[[nodiscard]] std::optional<target::Frame> actual_place_of(const target::Frame& frame,
                                                           const std::array<StepLog, 2>& logs);

}  // namespace lockstep::explain
