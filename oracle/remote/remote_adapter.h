#pragma once

#include <chrono>
#include <memory>

#include "base/channel.h"
#include "oracle/adapter.h"

namespace lockstep {

/// The client side of protocol 1, for a runtime at the other end of a channel. A refused hello is
/// reported as bad input, with the runtime's message.
[[nodiscard]] std::unique_ptr<OracleAdapter> make_remote_adapter(std::unique_ptr<Channel> channel,
                                                                 std::chrono::milliseconds timeout);

}  // namespace lockstep
