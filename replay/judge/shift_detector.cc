#include <set>

#include "base/cat.h"
#include "base/text.h"
#include "replay/judge/comparison.h"

namespace lockstep {
namespace {

// The step before the divergence, that step, and enough after it to rule out chance.
constexpr std::size_t kFewestShiftSteps = 4;
constexpr std::size_t kMostShiftedFields = 64;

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

// Whether, from step `first` on, each state of one side is on the other side so many steps later.
bool fits_shift(std::span<const Reply> expected, std::span<const Reply> actual, std::size_t first,
                std::int64_t steps, const FieldMask& mask) {
  const auto size = static_cast<std::size_t>(std::abs(steps));
  for (std::size_t at = first; at + size < expected.size(); ++at) {
    if (!same_state(expected[steps > 0 ? at : at + size], actual[steps > 0 ? at + size : at],
                    mask)) {
      return false;
    }
  }
  return true;
}

}  // namespace

void ShiftDetector::add(const Reply& expected, const Reply& actual) {
  if (!wants_more()) return;
  expected_.push_back(state_part(expected));
  actual_.push_back(state_part(actual));
}

bool ShiftDetector::wants_more() const { return expected_.size() < steps_; }

std::optional<ShiftDetector::Shift> ShiftDetector::shift(const FieldMask& given) const {
  FieldMask mask = given;
  mask.by_position = true;
  const std::size_t count = expected_.size();
  if (count < kFewestShiftSteps || same_state(expected_[1], actual_[1], mask)) return std::nullopt;
  std::set<std::string> paths;
  std::size_t differing_steps = 0;
  for (std::size_t at = 1; at < count; ++at) {
    const auto found = compare_replies(expected_[at], actual_[at], mask, {}).divergence;
    if (!found) continue;
    ++differing_steps;
    for (const FieldDifference& field : found->fields) paths.insert(field.path);
  }
  std::vector<std::string> fields(paths.begin(), paths.end());
  FieldMask narrowed = mask;
  narrowed.only = PointerSet::parse(fields).value_or(PointerSet());
  const bool tries_fields = !fields.empty() && fields.size() <= kMostShiftedFields;
  // A divergence at the start has no common state before it.
  const bool has_common = expected_[0].has_state();
  for (std::int64_t size = 1; size == 1 || 2 * static_cast<std::size_t>(size) + 4 <= count;
       ++size) {
    for (const std::int64_t steps : {size, -size}) {
      const bool fits_common = has_common && fits_shift(expected_, actual_, 0, steps, mask);
      // One odd step among equal ones would fit any shift that leaves it out.
      if (fits_common || (differing_steps > static_cast<std::size_t>(size) &&
                          fits_shift(expected_, actual_, 1, steps, mask))) {
        return Shift{steps, {}, count - 2};
      }
      if (tries_fields && differing_steps >= static_cast<std::size_t>(size) &&
          (has_common || differing_steps > 1) &&
          fits_shift(expected_, actual_, has_common ? 0 : 1, steps, narrowed)) {
        return Shift{steps, std::move(fields), count - 2};
      }
    }
  }
  return std::nullopt;
}

std::string ShiftDetector::Shift::sentence() const {
  const auto size = static_cast<std::uint64_t>(std::abs(steps));
  const std::string amount = size == 1 ? "one" : with_commas(size);
  return cat("The two sides match but for a shift of ", amount, size == 1 ? " tick" : " ticks",
             fields.empty() ? "" : " in " + excerpt(join(fields, ", "), 200), ": over the next ",
             steps_seen, " steps the actual side is ", amount, steps > 0 ? " behind" : " ahead",
             ". Check where a tick begins, and when input takes effect.");
}

std::optional<std::string> ShiftDetector::finding(const FieldMask& mask) const {
  const std::optional<Shift> found = shift(mask);
  return found ? std::optional(found->sentence()) : std::nullopt;
}

}  // namespace lockstep
