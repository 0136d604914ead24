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

  /// Gives `test` a copy of the runtime, and closes that afterwards.
  template <class Test>
  static Probed with_session(const Runtime& source, const Test& test) {
    LOCKSTEP_ASSIGN(Session session, source.start());
    LOCKSTEP_ASSIGN(std::optional<Discrepancy> found, test(session));
    LOCKSTEP_TRY(session.close());
    return found;
  }

  /// Calls `test(session, run)` for each run on one copy, until something is found.
  template <class Test>
  Probed each_run(const Runtime& source, const Test& test) const {
    return with_session(source, [&](Session& session) -> Probed {
      for (const ReferenceRun& run : runs) LOCKSTEP_PROBE(test(session, run));
      return std::nullopt;
    });
  }

  Runtime runtime;
  Runtime fresh;  ///< The same, with each copy in a process of its own if Lockstep can see to that.
  bool fresh_is_process = true;
  CheckOptions options;
  Hello hello;
  std::vector<ReferenceRun> runs;
};

}  // namespace lockstep::check
