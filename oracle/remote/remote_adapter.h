#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "base/channel.h"
#include "oracle/adapter.h"

namespace lockstep {

using ChannelFactory = std::function<absl::StatusOr<std::unique_ptr<Channel>>()>;

/// The client side of protocol 1, for a runtime at the other end of a channel. A refused hello is
/// reported as bad input, with the runtime's message. `start_again` replaces a runtime whose hello
/// says "one_run", before each reset but the first.
[[nodiscard]] std::unique_ptr<OracleAdapter> make_remote_adapter(std::unique_ptr<Channel> channel,
                                                                 std::chrono::milliseconds timeout,
                                                                 ChannelFactory start_again = {});

}  // namespace lockstep
