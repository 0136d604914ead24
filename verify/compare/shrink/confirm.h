#pragma once

#include <optional>
#include <string>
#include <vector>

#include "verify/compare/runtime_pair.h"

namespace lockstep::compare {

/// Plays the counterexample on fresh copies of both runtimes, with no save or restore, and returns
/// notes on it. If either side answers otherwise than before, that is a runtime failure which names
/// it. `restored` says whether a restore may be to blame.
absl::StatusOr<std::vector<std::string>> confirm(const Context& context,
                                                 const Counterexample& counterexample,
                                                 bool restored);

/// Records the commands from a fresh oracle, and replays the trace on the model. Nothing if that
/// does not end in the counterexample, as when a side does not take a hold for that many single
/// steps.
absl::StatusOr<std::optional<Divergence>> record_counterexample(
    const Context& context, const Counterexample& counterexample,
    const std::vector<Command>& commands, const std::string& trace);

}  // namespace lockstep::compare
