#pragma once

#include <chrono>
#include <cstddef>
#include <span>
#include <string_view>

#include <optional>
#include "base/status.h"

namespace lockstep {

using Deadline = std::chrono::steady_clock::time_point;

[[nodiscard]] inline Deadline deadline_in(std::chrono::milliseconds time) {
  return std::chrono::steady_clock::now() + time;
}

/// How long poll may sleep towards the deadline; 0 once it has passed. It is short, so that the
/// caller can notice a stop.
[[nodiscard]] inline int poll_time_ms(Deadline deadline) {
  const auto left =
      std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
  return left.count() <= 0 ? 0 : left.count() > 200 ? 200 : static_cast<int>(left.count());
}

/// A two-way stream of bytes to a peer that may hang or die: a Process or a Socket. Use it from one
/// thread at a time. Its errors are runtime failures.
class Channel {
 public:
  virtual ~Channel() = default;

  virtual absl::Status write(std::string_view bytes, Deadline deadline) = 0;
  /// Waits for bytes, fills the start of `buffer` and returns how much; 0 once there are no more.
  virtual absl::StatusOr<std::size_t> read(std::span<char> buffer, Deadline deadline) = 0;
  /// Ends the peer's input, and gives it until the deadline to finish. Returns its exit status, or
  /// 128 plus the signal that ended it, if that is known.
  virtual std::optional<int> finish(Deadline deadline) = 0;
  /// Drops the peer and gives the error "WHAT", with whatever else is known about its end.
  [[nodiscard]] virtual absl::Status failure(std::string_view what) = 0;
};

}  // namespace lockstep
