#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/channel.h"
#include "base/status.h"

namespace lockstep::gdb {

/// The packet layer of the GDB remote protocol: framing, checksums, acknowledgements and run
/// lengths. Every error is a runtime failure.
class PacketLink {
 public:
  /// The channel must outlive the link.
  explicit PacketLink(Channel& channel) : channel_(channel) {}

  /// For all that follows, until it is set again.
  void set_deadline(Deadline deadline) { deadline_ = deadline; }
  /// Once the stub has agreed to it. From then on, requests are sent without waiting for replies.
  void stop_acknowledging() { acknowledges_ = false; }
  /// The most bytes of requests that may be unanswered, which is what the stub can hold.
  void set_window(std::size_t bytes) { window_ = bytes; }

  absl::StatusOr<std::string> ask(const std::string& request);
  /// One reply for each request. Only the last may set the target running.
  absl::StatusOr<std::vector<std::string>> ask_all(std::span<const std::string> requests);
  /// Queues a request that must be answered "OK", to go out ahead of the next question.
  /// `purpose` completes the error "the stub would not ...".
  void post(std::string request, std::string purpose);
  /// For a request that has no reply.
  absl::Status send(const std::string& request);
  /// A further reply to the last request.
  absl::StatusOr<std::string> receive();

 private:
  absl::Status fill();
  absl::Status transmit(std::span<const std::string> requests);

  Channel& channel_;
  Deadline deadline_;
  bool acknowledges_ = true;
  std::size_t window_ = 400;
  std::string input_;
  std::size_t consumed_ = 0;
  std::string last_sent_;
  std::vector<std::string> posted_;
  std::vector<std::string> purposes_;
};

/// Numbers as packets spell them: hexadecimal, with no prefix.
[[nodiscard]] std::string hex_number(std::uint64_t number);
[[nodiscard]] std::optional<std::uint64_t> parse_hex_number(std::string_view text);

}  // namespace lockstep::gdb
