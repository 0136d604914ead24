#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/status.h"

namespace lockstep {

/// An extended regular expression, as `grep -E` takes them. Threads may share one.
class Regex {
 public:
  static absl::StatusOr<Regex> compile(const std::string& pattern);

  /// What its first group matches in the text, or the whole match if it has no group.
  [[nodiscard]] std::optional<std::string> find(const std::string& text) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace lockstep
