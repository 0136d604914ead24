#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "base/caveat.h"
#include "replay/divergence.h"
#include "replay/judge/reply_keys.h"

namespace lockstep {

/// Follows a run of comparisons between two sides. It learns which optional keys each side gives,
/// and notices what a user would take for compared, though it was not.
///
/// Until a side has given a key on some step, its silence may only mean that it knows no such key.
/// A step on which the other side had something to say is then *in doubt*. If the silent side gives
/// the key later, the step was a divergence after all; if it never does, that is a caveat.
class ComparisonGaps {
 public:
  explicit ComparisonGaps(const FieldMask& mask);

  /// The keys that both sides are known to give, and those that the mask names outright.
  [[nodiscard]] KeySet shared_keys() const { return named_ | (given_[0] & given_[1]); }
  /// What to pass to compare_replies for these two, when `shared` is known.
  [[nodiscard]] static KeySet keys_for(const Reply& expected, const Reply& actual, bool is_step,
                                       KeySet shared) {
    return shared & keys_answered_for(expected, is_step) & keys_answered_for(actual, is_step);
  }

  /// Notes two replies that were compared with `compared` keys. Returns the keys for which this is
  /// the first step in doubt.
  KeySet observe(const Reply& expected, const Reply& actual, bool is_step, KeySet compared);
  /// Notes a step of the expected side that is not played.
  void observe_unplayed(const Reply& expected) { given_[0] |= keys_given(expected); }
  /// The keys whose first step in doubt has turned out to be a divergence.
  [[nodiscard]] KeySet upheld_doubts() const { return doubted_ & shared_keys(); }
  /// Whether observe would learn nothing from a step on which the expected side has the same values
  /// as `actual` for the keys in `expected_keys`, and lacks the others.
  [[nodiscard]] bool would_learn_nothing(const Reply& actual, KeySet expected_keys) const {
    const KeySet keys = keys_given(actual);
    const KeySet unmatched = keys & ~expected_keys & ~(doubted_ & ~shared_keys());
    return (keys & ~given_[1]) == 0 &&
           (unmatched == 0 || (unmatched & keys_with_content(actual)) == 0);
  }

  void merge(const ComparisonGaps& other);
  /// The sides are named as in "the trace" and "the runtime".
  [[nodiscard]] std::vector<Caveat> caveats(const std::string& expected_side,
                                            const std::string& actual_side) const;

 private:
  void add_key_caveats(std::size_t side, const std::string& name, std::vector<Caveat>& out) const;

  const FieldMask* mask_;
  KeySet counted_ = 0;
  KeySet named_ = key::kBroken;
  // For the expected side, then the actual one.
  std::array<KeySet, 2> given_{};   // On a step.
  std::array<KeySet, 2> missed_{};  // Absent where the other side had something to say.
  KeySet doubted_ = 0;
  std::set<std::string> matched_;  // Of the mask's `only`.
  std::set<std::string> broken_by_both_;
  bool saw_values_ = false;
};

/// What a mask leaves out, for a verdict.
[[nodiscard]] std::vector<Caveat> caveats_of(const FieldMask& mask);

}  // namespace lockstep
