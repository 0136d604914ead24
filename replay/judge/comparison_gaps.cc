#include "replay/judge/comparison_gaps.h"

#include <algorithm>
#include "base/cat.h"
#include "base/text.h"

namespace lockstep {
namespace {

bool has_a_match(const std::string& pattern, const Reply& expected, const Reply& actual) {
  for (const OptionalKey& key : kOptionalKeys) {
    if (key.pointer == pattern) return ((keys_given(expected) | keys_given(actual)) & key.bit) != 0;
  }
  const PointerSet one = PointerSet::parse({&pattern, 1}).value();
  bool found = pattern == "/@tick" || pattern == "/@hash" || pattern == "/@error";
  for_each_field(expected.values, [&](std::string_view pointer, std::string_view /*value*/) {
    found = found || one.covers(pointer);
  });
  return found;
}

std::string quoted_names(KeySet keys) {
  std::vector<std::string> names;
  for (const OptionalKey& key : kOptionalKeys) {
    if ((keys & key.bit) != 0) names.push_back(cat("\"", key.name(), "\""));
  }
  return join(names, ", ");
}

}  // namespace

ComparisonGaps::ComparisonGaps(const FieldMask& mask) : mask_(&mask) {
  for (const OptionalKey& key : kOptionalKeys) {
    if (mask.counts(key.pointer)) counted_ |= key.bit;
    if (std::ranges::count(mask.only.patterns(), key.pointer) > 0) named_ |= key.bit;
  }
}

KeySet ComparisonGaps::observe(const Reply& expected, const Reply& actual, bool is_step,
                               KeySet compared) {
  if (!expected.ok() || !actual.ok()) return 0;
  const KeySet doubted_before = doubted_;
  const Reply* const replies[] = {&expected, &actual};
  for (const std::size_t side : {0, 1}) {
    const Reply& own = *replies[side];
    if (is_step) given_[side] |= keys_given(own);
    const KeySet silent =
        keys_with_content(*replies[1 - side]) & ~keys_given(own) & ~compared & counted_;
    missed_[side] |= is_step ? silent : silent & ~key::kEvents;
    doubted_ |= silent & keys_answered_for(own, is_step);
  }
  if (expected.broken == actual.broken && (counted_ & key::kBroken) != 0) {
    for (std::string& name : names_in(actual.broken)) broken_by_both_.insert(std::move(name));
  }
  saw_values_ |= !expected.values.empty();
  for (const std::string& pattern : mask_->only.patterns()) {
    if (!matched_.contains(pattern) && has_a_match(pattern, expected, actual)) {
      matched_.insert(pattern);
    }
  }
  return doubted_ & ~doubted_before;
}

void ComparisonGaps::merge(const ComparisonGaps& other) {
  for (const std::size_t side : {0, 1}) {
    given_[side] |= other.given_[side];
    missed_[side] |= other.missed_[side];
  }
  doubted_ |= other.doubted_;
  matched_.insert(other.matched_.begin(), other.matched_.end());
  broken_by_both_.insert(other.broken_by_both_.begin(), other.broken_by_both_.end());
  saw_values_ |= other.saw_values_;
}

void ComparisonGaps::add_key_caveats(std::size_t side, const std::string& name,
                                     std::vector<Caveat>& out) const {
  if (const KeySet never = missed_[side] & ~given_[side]; never != 0) {
    out.push_back({Caveat::Kind::skipped, cat("not compared, since no step of ", name,
                                              " gives it: ", quoted_names(never))});
  }
  if (const KeySet at_times = missed_[side] & given_[side] & ~doubted_; at_times != 0) {
    out.push_back(
        {Caveat::Kind::skipped, cat("not compared where a reset, or a step with no state, of ",
                                    name, " leaves it out: ", quoted_names(at_times))});
  }
}

std::vector<Caveat> ComparisonGaps::caveats(const std::string& expected_side,
                                            const std::string& actual_side) const {
  std::vector<Caveat> found;
  for (const std::string& pattern : mask_->only.patterns()) {
    if (!saw_values_ || matched_.contains(pattern)) continue;
    found.push_back({Caveat::Kind::skipped, cat("--only ", pattern, " never matched a field")});
  }
  add_key_caveats(0, expected_side, found);
  add_key_caveats(1, actual_side, found);
  for (const std::string& name : broken_by_both_) {
    found.push_back({Caveat::Kind::let_through, cat("both sides break the invariant ", name)});
  }
  return found;
}

std::vector<Caveat> caveats_of(const FieldMask& mask) {
  const std::vector<std::string> parts = mask.left_out();
  std::vector<Caveat> found;
  if (!parts.empty())
    found.push_back({Caveat::Kind::skipped, cat("left out: ", join(parts, ", "))});
  for (const FieldMask::Tolerance& tolerance : mask.tolerances) {
    found.push_back(
        {Caveat::Kind::let_through, cat("a tolerance lets ", tolerance.fields.patterns()[0],
                                        " differ by ", tolerance.amount)});
  }
  return found;
}

}  // namespace lockstep
