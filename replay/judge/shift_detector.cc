#include "base/cat.h"
#include "replay/judge/comparison.h"

namespace lockstep {
namespace {

// The step before the divergence, that step, and enough after it to rule out chance.
constexpr std::size_t kShiftSteps = 10;
constexpr std::size_t kFewestShiftSteps = 4;

Reply state_part(const Reply& reply) {
  Reply state;
  state.values = reply.values;
  state.hash = reply.hash;
  return state;
}

bool same_state(const Reply& expected, const Reply& actual, const FieldMask& mask) {
  const Comparison comparison = compare_replies(expected, actual, mask, {});
  return comparison.state_compared && !comparison.divergence;
}

}  // namespace

void ShiftDetector::add(const Reply& expected, const Reply& actual) {
  if (!wants_more()) return;
  expected_.push_back(state_part(expected));
  actual_.push_back(state_part(actual));
}

bool ShiftDetector::wants_more() const { return expected_.size() < kShiftSteps; }

std::optional<std::string> ShiftDetector::finding(const FieldMask& mask) const {
  const std::size_t count = expected_.size();
  if (count < kFewestShiftSteps || same_state(expected_[1], actual_[1], mask)) return std::nullopt;
  for (const bool is_late : {true, false}) {
    bool fits = true;
    // An early side has left the last common state behind, so one pair fewer can match.
    for (std::size_t later = is_late ? 1 : 2; later < count && fits; ++later) {
      fits = same_state(expected_[later - (is_late ? 1 : 0)], actual_[later - (is_late ? 0 : 1)],
                        mask);
    }
    if (!fits) continue;
    return cat("The two sides match but for a shift of one tick: over the next ", count - 2,
               " steps the actual side is one ", is_late ? "behind" : "ahead",
               ". Check where a tick begins, and when input takes effect.");
  }
  return std::nullopt;
}

}  // namespace lockstep
