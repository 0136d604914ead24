#pragma once

#include <vector>

#include "oracle/session.h"

namespace lockstep {

/// The sample in its reply to `describe`, as the alphabet of a runtime that has no `legal` request.
/// Empty for any other. The session may be left reset to `start`.
absl::StatusOr<std::vector<Command>> described_commands(Session& session, const Start& start);

}  // namespace lockstep
