#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/cat.h"
#include "base/text.h"
#include "replay/divergence.h"
#include "replay/judge/reply_keys.h"

namespace lockstep {
namespace {

// A long double holds every 64-bit integer exactly.
std::optional<long double> plain_number(const std::string& text) {
  if (text.empty() || text.find_first_not_of("-.0123456789") != std::string::npos) return {};
  char* end = nullptr;
  const long double number = std::strtold(text.c_str(), &end);
  return *end == '\0' ? std::optional(number) : std::nullopt;
}

}  // namespace

absl::StatusOr<FieldMask> FieldMask::parse(const std::vector<std::string>& only,
                                           const std::vector<std::string>& ignore) {
  FieldMask mask;
  LOCKSTEP_ASSIGN(mask.only, PointerSet::parse(only));
  LOCKSTEP_ASSIGN(mask.ignore, PointerSet::parse(ignore));
  return mask;
}

absl::Status FieldMask::add_key(const std::string& pointer) {
  if (!PointerSet::parse({&pointer, 1}).ok() || cat(pointer, "/").find("/*/") == pointer.npos) {
    return bad_input(
        cat("expected a key such as /objects/*/id, found '", excerpt(pointer, 100), "'"));
  }
  keys.push_back(pointer);
  return absl::OkStatus();
}

absl::Status FieldMask::add_tolerance(const std::string& text) {
  const std::size_t equals = text.rfind('=');
  const std::string pointer = text.substr(0, equals);
  const std::string amount = equals == std::string::npos ? "" : text.substr(equals + 1);
  absl::StatusOr<PointerSet> fields = PointerSet::parse({&pointer, 1});
  if (!fields.ok() || plain_number(amount).value_or(-1) < 0 || is_reply_part(pointer)) {
    return bad_input(cat("expected a tolerance such as /ball/x=2 or /speed=0.001, found '",
                         excerpt(text, 100), "'"));
  }
  tolerances.push_back({*std::move(fields), amount});
  return absl::OkStatus();
}

bool FieldMask::tolerates(const FieldDifference& field) const {
  return std::ranges::any_of(tolerances, [&](const Tolerance& tolerance) {
    if (!field.expected || !field.actual || !tolerance.fields.covers(field.path)) return false;
    const std::optional<long double> expected = plain_number(*field.expected);
    const std::optional<long double> actual = plain_number(*field.actual);
    if (!expected || !actual) return false;
    // Decimal fractions are rounded in binary, which must not put 0.3 further than 0.1 from 0.2.
    const bool has_fraction = cat(*field.expected, *field.actual).find('.') != std::string::npos;
    const long double rounding =
        has_fraction ? 1e-18L * (std::abs(*expected) + std::abs(*actual)) : 0;
    return std::abs(*expected - *actual) <= plain_number(tolerance.amount).value_or(0) + rounding;
  });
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
