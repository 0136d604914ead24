#pragma once

#include <memory>
#include <string>

#include "base/channel.h"
#include "base/os/descriptor.h"

namespace lockstep {

// An address is "HOST:PORT", "[IPV6]:PORT", or a bare "PORT" on loopback.

/// One attempt. A malformed address is bad input; a peer that is not there is a runtime failure.
absl::StatusOr<std::unique_ptr<Channel>> connect_tcp(const std::string& address, Deadline deadline);
absl::StatusOr<std::unique_ptr<Channel>> connect_unix(const std::string& path, Deadline deadline);

class Listener {
 public:
  /// Port 0 takes a free one.
  static absl::StatusOr<Listener> open(const std::string& address);

  /// With the port that it really has.
  [[nodiscard]] const std::string& address() const { return address_; }
  /// Waits for the next connection.
  absl::StatusOr<Descriptor> accept();

 private:
  Descriptor socket_;
  std::string address_;
};

}  // namespace lockstep
