#include "oracle/target/gdb/connection.h"

#include <algorithm>

#include "base/os/ipc/socket.h"

namespace lockstep::gdb {
namespace {

constexpr std::string_view kUnixPrefix = "unix:";
constexpr std::string_view kTcpPrefix = "tcp:";
constexpr std::chrono::milliseconds kConnectPause{5};
constexpr std::chrono::milliseconds kDrainInterval{20};

// The socket of a target that we started. While a reply is awaited it also drains what the target
// prints, since a full pipe would stop it for good.
class WatchedSocket final : public Channel {
 public:
  WatchedSocket(std::unique_ptr<Channel> socket, Process& process)
      : socket_(std::move(socket)), process_(process) {}

  absl::Status write(std::string_view bytes, Deadline deadline) override {
    return socket_->write(bytes, deadline);
  }
  absl::StatusOr<std::size_t> read(std::span<char> buffer, Deadline deadline) override {
    while (true) {
      const Deadline pause = std::min(deadline, deadline_in(kDrainInterval));
      absl::StatusOr<std::size_t> count = socket_->read(buffer, pause);
      const bool only_paused = pause < deadline && std::chrono::steady_clock::now() >= pause;
      if (count.ok() || !only_paused) return count;
      process_.wait(deadline_in(std::chrono::milliseconds(1)));
    }
  }
  std::optional<int> finish(Deadline deadline) override { return process_.finish(deadline); }
  absl::Status failure(std::string_view what) override { return process_.failure(what); }

 private:
  std::unique_ptr<Channel> socket_;
  Process& process_;
};

}  // namespace

bool is_socket_address(std::string_view address) {
  return address.starts_with(kUnixPrefix) || address.starts_with(kTcpPrefix);
}

absl::Status Connection::connect(const std::string& address, Deadline deadline) {
  while (true) {
    auto socket = address.starts_with(kUnixPrefix)
                      ? connect_unix(address.substr(kUnixPrefix.size()), deadline)
                      : connect_tcp(address.substr(kTcpPrefix.size()), deadline);
    if (socket.ok()) {
      socket_ = *std::move(socket);
      if (process_) socket_ = std::make_unique<WatchedSocket>(std::move(socket_), *process_);
      return absl::OkStatus();
    }
    // A target that was just started needs a moment to listen.
    const bool may_yet_listen = process_ && is_runtime_failure(socket.status()) &&
                                !process_->wait(deadline_in(kConnectPause)) &&
                                std::chrono::steady_clock::now() < deadline;
    if (!may_yet_listen) return socket.status();
  }
}

absl::StatusOr<std::unique_ptr<Connection>> Connection::open(target::LaunchPlan::Prepared prepared,
                                                             const std::string& address,
                                                             Deadline deadline) {
  auto connection = std::make_unique<Connection>();
  connection->home_ = std::move(prepared.home);
  // With a socket nobody reads its output, which must neither block it nor be lost for errors.
  prepared.process.private_channel = address != kStdio;
  if (!prepared.process.command.empty()) {
    LOCKSTEP_ASSIGN(connection->process_, Process::start(prepared.process));
  }
  if (address != kStdio) LOCKSTEP_TRY(connection->explain(connection->connect(address, deadline)));
  return connection;
}

absl::Status Connection::explain(const absl::Status& error) {
  return process_ && is_runtime_failure(error) ? process_->failure(message_of(error)) : error;
}

}  // namespace lockstep::gdb
