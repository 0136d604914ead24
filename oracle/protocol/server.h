#pragma once

#include "base/status.h"
#include "oracle/adapter.h"

namespace lockstep {

class Listener;
class Runtime;

/// The server side of protocol 1: answers the requests on one descriptor on another, until the
/// input ends. A malformed request is refused and serving goes on; a failed adapter ends it.
absl::Status serve(OracleAdapter& adapter, int input, int output);

/// Serves each connection with a copy of the runtime of its own, until accepting one fails. An
/// error within a connection ends only that one, and goes to `on_error` on the connection's thread.
absl::Status serve_connections(const Runtime& runtime, Listener& listener,
                               void (*on_error)(const absl::Status&));

}  // namespace lockstep
