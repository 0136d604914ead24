#include "base/os/ipc/socket.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdint>

#include "base/cat.h"
#include "base/run_control.h"
#include "base/text.h"

namespace lockstep {
namespace {

using AddressList = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

absl::Status peer_failure(std::string_view subject) {
  return runtime_failure(message_of(errno_failure(subject)));
}

bool await_socket(int socket, short event, Deadline deadline) {
  while (true) {
    const int wait_ms = poll_time_ms(deadline);
    pollfd watched{socket, event, 0};
    if (::poll(&watched, 1, wait_ms) > 0) return true;
    if (wait_ms == 0 || PendingRequest::should_abandon()) return false;
  }
}

// Requests and replies are small and alternate, so waiting to fill a packet only adds delay.
void send_at_once(int socket) {
  const int on = 1;
  ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

class Socket final : public Channel {
 public:
  explicit Socket(Descriptor socket) : socket_(std::move(socket)) {}

  absl::Status write(std::string_view bytes, Deadline deadline) override {
    while (!bytes.empty()) {
      const ssize_t count = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (count >= 0) {
        bytes.remove_prefix(static_cast<std::size_t>(count));
      } else if (errno != EAGAIN && errno != EINTR) {
        return peer_failure("cannot send");
      } else if (!await_socket(socket_.get(), POLLOUT, deadline)) {
        return runtime_failure("timed out");
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::size_t> read(std::span<char> buffer, Deadline deadline) override {
    while (socket_.is_open()) {
      // A peer that sends a reply in pieces holds each back until the last is acknowledged.
      const int on = 1;
      ::setsockopt(socket_.get(), IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
      if (PendingRequest::should_abandon() || !await_socket(socket_.get(), POLLIN, deadline)) {
        return runtime_failure("timed out");
      }
      const ssize_t count = ::recv(socket_.get(), buffer.data(), buffer.size(), 0);
      if (count >= 0) return static_cast<std::size_t>(count);
      if (errno != EAGAIN && errno != EINTR) return peer_failure("cannot receive");
    }
    return 0;
  }

  std::optional<int> finish(Deadline /*deadline*/) override {
    socket_.close();
    return std::nullopt;
  }

  absl::Status failure(std::string_view what) override {
    socket_.close();
    return runtime_failure(what);
  }

 private:
  Descriptor socket_;
};

absl::StatusOr<AddressList> resolve(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  const std::string port = address.substr(colon + 1);
  std::string host = colon == std::string::npos ? "" : address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  std::uint16_t number = 0;
  const auto [end, error] = std::from_chars(port.data(), port.data() + port.size(), number);
  if (error != std::errc() || end != port.data() + port.size()) {
    return bad_input(
        cat("expected HOST:PORT with a port up to 65535, found '", excerpt(address, 100), "'"));
  }
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  hints.ai_flags = AI_NUMERICSERV;
  addrinfo* found = nullptr;
  const int code =
      ::getaddrinfo(host.empty() ? "127.0.0.1" : host.c_str(), port.c_str(), &hints, &found);
  if (code != 0) return bad_input(cat(address, ": ", gai_strerror(code)));
  return AddressList(found, ::freeaddrinfo);
}

absl::StatusOr<std::unique_ptr<Channel>> connect_to(const sockaddr* peer, socklen_t size,
                                                    const std::string& name, Deadline deadline) {
  const std::string subject = "cannot connect to " + name;
  Descriptor socket(::socket(peer->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!socket.is_open()) return peer_failure(subject);
  if (::connect(socket.get(), peer, size) != 0) {
    if (errno != EINPROGRESS) return peer_failure(subject);
    int error = ETIMEDOUT;
    socklen_t error_size = sizeof error;
    if (await_socket(socket.get(), POLLOUT, deadline)) {
      ::getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &error_size);
    }
    errno = error;
    if (error != 0) return peer_failure(subject);
  }
  if (peer->sa_family != AF_UNIX) send_at_once(socket.get());
  return std::make_unique<Socket>(std::move(socket));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Channel>> connect_tcp(const std::string& address,
                                                     Deadline deadline) {
  LOCKSTEP_ASSIGN(const AddressList peers, resolve(address));
  for (const addrinfo* peer = peers.get();; peer = peer->ai_next) {
    auto channel = connect_to(peer->ai_addr, peer->ai_addrlen, address, deadline);
    if (channel.ok() || peer->ai_next == nullptr) return channel;
  }
}

absl::StatusOr<std::unique_ptr<Channel>> connect_unix(const std::string& path, Deadline deadline) {
  sockaddr_un peer{};
  peer.sun_family = AF_UNIX;
  if (path.size() >= sizeof peer.sun_path)
    return bad_input(path + ": too long for a socket's path");
  path.copy(peer.sun_path, path.size());
  return connect_to(reinterpret_cast<const sockaddr*>(&peer), sizeof peer, path, deadline);
}

absl::StatusOr<Listener> Listener::open(const std::string& address) {
  LOCKSTEP_ASSIGN(const AddressList local, resolve(address));
  Listener listener;
  listener.socket_ = Descriptor(::socket(local->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int socket = listener.socket_.get();
  const int on = 1;
  socklen_t size = local->ai_addrlen;
  char host[NI_MAXHOST];
  char port[NI_MAXSERV];
  if (socket < 0 || ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      ::bind(socket, local->ai_addr, size) != 0 || ::listen(socket, SOMAXCONN) != 0 ||
      ::getsockname(socket, local->ai_addr, &size) != 0 ||
      ::getnameinfo(local->ai_addr, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
    return errno_failure("cannot listen on " + address);
  }
  listener.address_ =
      local->ai_family == AF_INET6 ? cat("[", host, "]:", port) : cat(host, ":", port);
  return listener;
}

absl::StatusOr<Descriptor> Listener::accept() {
  while (true) {
    Descriptor connection(::accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (connection.is_open()) {
      send_at_once(connection.get());
      return connection;
    }
    if (errno != EINTR && errno != ECONNABORTED) return errno_failure(address_);
  }
}

}  // namespace lockstep
