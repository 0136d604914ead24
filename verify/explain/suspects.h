#pragma once

#include <array>

#include "verify/explain/step_log.h"

namespace lockstep::explain {

/// Fills in the origin, the writes and the suspects from what the sides did in the origin's step.
/// The expected side's log may be empty.
void accuse(const Origin& origin, const std::array<StepLog, 2>& logs, Explanation& explanation);

/// Adds the code that wrote the origin's values in earlier steps, for when none did in its own.
void accuse_earlier_writers(const Origin& origin, const StepLog& log, Explanation& explanation);

}  // namespace lockstep::explain
