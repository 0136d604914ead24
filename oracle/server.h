#pragma once

#include "base/status.h"
#include "oracle/adapter.h"

namespace lockstep {

/// The server side of protocol 1: answers the requests on one descriptor on another, until the
/// input ends. A malformed request is refused and serving goes on; a failed adapter ends it.
absl::Status serve(OracleAdapter& adapter, int input, int output);

}  // namespace lockstep
