#include <algorithm>

#include "replay/divergence.h"
#include "replay/judge/reply_keys.h"

namespace lockstep {

absl::StatusOr<FieldMask> FieldMask::parse(const std::vector<std::string>& only,
                                           const std::vector<std::string>& ignore) {
  FieldMask mask;
  LOCKSTEP_ASSIGN(mask.only, PointerSet::parse(only));
  LOCKSTEP_ASSIGN(mask.ignore, PointerSet::parse(ignore));
  return mask;
}

bool FieldMask::counts(std::string_view pointer) const {
  if (!is_reply_part(pointer)) {
    return !ignore.covers(pointer) &&
           (only.empty() || only.covers(pointer) || only.continues_below(pointer));
  }
  // Only its own name leaves a part out: "/*" means every value, not the tick or the events too.
  if (std::ranges::count(ignore.patterns(), pointer) > 0) return false;
  return only.empty() || only.covers(pointer) || pointer == "/@tick" || pointer == "/@hash";
}

std::vector<std::string> FieldMask::left_out() const {
  std::vector<std::string> parts = ignore.patterns();
  for (const std::string& pointer : only.patterns()) parts.push_back("all but " + pointer);
  if (by_values && counts("/@hash")) parts.emplace_back("/@hash");
  return parts;
}

}  // namespace lockstep
