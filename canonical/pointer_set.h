#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace lockstep {

/// JSON Pointers in which `*` matches any index or key. Each covers a value and all below it.
class PointerSet {
 public:
  PointerSet() = default;
  static absl::StatusOr<PointerSet> parse(std::span<const std::string> pointers);

  [[nodiscard]] bool empty() const { return patterns_.empty(); }
  /// As they were given.
  [[nodiscard]] const std::vector<std::string>& patterns() const { return patterns_; }
  /// Whether the value at `pointer` is a match or lies below one.
  [[nodiscard]] bool covers(std::string_view pointer) const;
  /// Whether a match may lie below the value at `pointer`.
  [[nodiscard]] bool continues_below(std::string_view pointer) const;

 private:
  std::vector<std::string> patterns_;
};

}  // namespace lockstep
