#pragma once

#include <memory>
#include <optional>
#include <string>

#include "oracle/target/launch/launch_plan.h"

namespace lockstep::gdb {

inline constexpr std::string_view kStdio = "stdio";

/// Whether it is unix:PATH or tcp:HOST:PORT.
[[nodiscard]] bool is_socket_address(std::string_view address);

/// A connection to a stub. One that was started here ends with this object, and so does its home.
class Connection {
 public:
  static absl::StatusOr<std::unique_ptr<Connection>> open(target::LaunchPlan::Prepared prepared,
                                                          const std::string& address,
                                                          Deadline deadline);

  [[nodiscard]] Channel& channel() { return socket_ ? *socket_ : *process_; }
  [[nodiscard]] bool is_ours() const { return process_ != nullptr; }
  /// A runtime failure gains what is known about the target's end; it is stopped for that.
  [[nodiscard]] absl::Status explain(const absl::Status& error);

 private:
  absl::Status connect(const std::string& address, Deadline deadline);

  std::optional<TemporaryFolder> home_;
  std::unique_ptr<Process> process_;
  std::unique_ptr<Channel> socket_;
};

}  // namespace lockstep::gdb
