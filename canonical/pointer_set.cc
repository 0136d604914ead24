#include "canonical/pointer_set.h"

#include <algorithm>

#include "base/cat.h"
#include "base/text.h"

namespace lockstep {
namespace {

std::string_view take_token(std::string_view& pointer) {
  const std::string_view token = pointer.substr(0, pointer.find('/', 1));
  pointer.remove_prefix(token.size());
  return token;
}

// Matches tokens until one of the two runs out, and leaves the rest of the other.
bool match_common_tokens(std::string_view& pattern, std::string_view& pointer) {
  while (!pattern.empty() && !pointer.empty()) {
    const std::string_view wanted = take_token(pattern);
    if (take_token(pointer) != wanted && wanted != "/*") return false;
  }
  return true;
}

bool has_valid_escapes(std::string_view pointer) {
  for (std::size_t at = 0; (at = pointer.find('~', at)) != std::string_view::npos;) {
    if (++at == pointer.size() || (pointer[at] != '0' && pointer[at] != '1')) return false;
  }
  return true;
}

}  // namespace

absl::StatusOr<PointerSet> PointerSet::parse(std::span<const std::string> pointers) {
  PointerSet set;
  for (const std::string& pointer : pointers) {
    if (!pointer.starts_with('/') || !has_valid_escapes(pointer)) {
      return bad_input(
          cat("expected a JSON Pointer such as /ball/x, found '", excerpt(pointer, 100), "'"));
    }
    set.patterns_.push_back(pointer);
  }
  return set;
}

bool PointerSet::covers(std::string_view pointer) const {
  return std::any_of(patterns_.begin(), patterns_.end(), [&](std::string_view pattern) {
    std::string_view rest = pointer;
    return match_common_tokens(pattern, rest) && pattern.empty();
  });
}

bool PointerSet::continues_below(std::string_view pointer) const {
  return std::any_of(patterns_.begin(), patterns_.end(), [&](std::string_view pattern) {
    std::string_view rest = pointer;
    return match_common_tokens(pattern, rest) && !pattern.empty();
  });
}

}  // namespace lockstep
