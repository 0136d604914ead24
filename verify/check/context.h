#pragma once

#include <vector>

#include "verify/check/check.h"

namespace lockstep::check {

using Checked = absl::StatusOr<CheckResult>;

/// The runtime under test, and the play that the checks hold it against.
struct Context {
  [[nodiscard]] std::uint64_t steps() const {
    std::uint64_t total = 0;
    for (const ReferenceRun& run : runs) total += run.size();
    return total;
  }
  [[nodiscard]] bool can_restore() const { return hello.can("save") && hello.can("restore"); }

  void say(const std::string& text) const {
    if (options.progress) options.progress(text);
  }

  Runtime runtime;
  Runtime fresh;  ///< The same, with each copy in a process of its own if Lockstep can see to that.
  CheckOptions options;
  Hello hello;
  std::vector<ReferenceRun> runs;
};

}  // namespace lockstep::check
