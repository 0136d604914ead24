#include "oracle/target/gdb/packet_link.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/cat.h"
#include "base/text.h"

namespace lockstep::gdb {
namespace {

constexpr std::size_t kMaxPacketBytes = std::size_t{16} << 20;
constexpr std::size_t kFramingBytes = 4;
constexpr int kRunLengthBias = 29;

std::uint8_t checksum_of(std::string_view body) {
  unsigned sum = 0;
  for (const char c : body) sum += static_cast<unsigned char>(c);
  return static_cast<std::uint8_t>(sum);
}

absl::StatusOr<std::string> expand_runs(std::string_view body) {
  std::string text;
  text.reserve(2 * body.size());
  for (std::size_t at = 0; at < body.size(); ++at) {
    if (body[at] != '*') {
      text += body[at];
    } else if (text.empty() || ++at == body.size() || body[at] < kRunLengthBias) {
      return runtime_failure(cat("a packet has a bad run length: ", excerpt(body, 60)));
    } else {
      text.append(static_cast<std::size_t>(body[at] - kRunLengthBias), text.back());
    }
  }
  return text;
}

}  // namespace

std::string hex_number(std::uint64_t number) { return cat(absl::Hex(number)); }

std::optional<std::uint64_t> parse_hex_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, 16);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

absl::Status PacketLink::transmit(std::span<const std::string> requests) {
  last_sent_.clear();
  for (const std::string& request : requests) {
    last_sent_ += cat("$", request, "#", absl::Hex(checksum_of(request), absl::kZeroPad2));
  }
  return channel_.write(last_sent_, deadline_);
}

absl::Status PacketLink::send(const std::string& request) { return transmit({&request, 1}); }

absl::Status PacketLink::fill() {
  input_.erase(0, std::exchange(consumed_, 0));
  if (input_.size() > kMaxPacketBytes) return runtime_failure("a packet never ends");
  // A stub that keeps talking never lets the read itself time out.
  if (std::chrono::steady_clock::now() >= deadline_) return runtime_failure("timed out");
  char chunk[1 << 16];
  LOCKSTEP_ASSIGN(const std::size_t count, channel_.read(chunk, deadline_));
  if (count == 0) return runtime_failure("the stub closed the connection");
  input_.append(chunk, count);
  return absl::OkStatus();
}

absl::StatusOr<std::string> PacketLink::receive() {
  while (consumed_ == input_.size() || input_[consumed_] != '$') {
    if (consumed_ == input_.size()) {
      LOCKSTEP_TRY(fill());
    } else if (input_[consumed_++] == '-' && acknowledges_) {
      LOCKSTEP_TRY(channel_.write(last_sent_, deadline_));
    }
  }
  std::size_t end = 0;
  while ((end = input_.find('#', consumed_)) == std::string::npos || end + 3 > input_.size()) {
    LOCKSTEP_TRY(fill());
  }
  const std::string_view input = input_;
  const std::string_view body = input.substr(consumed_ + 1, end - consumed_ - 1);
  consumed_ = end + 3;
  if (parse_hex_number(input.substr(end + 1, 2)) != checksum_of(body)) {
    return runtime_failure(cat("a packet has a wrong checksum: ", excerpt(body, 60)));
  }
  // A stub may be gone right after its last reply, which still counts.
  if (acknowledges_) channel_.write("+", deadline_).IgnoreError();
  return expand_runs(body);
}

void PacketLink::post(std::string request, std::string purpose) {
  posted_.push_back(std::move(request));
  purposes_.push_back(std::move(purpose));
}

absl::StatusOr<std::vector<std::string>> PacketLink::ask_all(
    std::span<const std::string> requests) {
  std::vector<std::string> all = std::exchange(posted_, {});
  const std::vector<std::string> purposes = std::exchange(purposes_, {});
  all.insert(all.end(), requests.begin(), requests.end());
  std::vector<std::string> replies;
  for (std::size_t at = 0, sent = 0; at < all.size(); ++at) {
    if (at == sent) {
      std::size_t bytes = all[sent++].size() + kFramingBytes;
      while (!acknowledges_ && sent < all.size() &&
             (bytes += all[sent].size() + kFramingBytes) <= window_)
        ++sent;
      LOCKSTEP_TRY(transmit(std::span(all).subspan(at, sent - at)));
    }
    LOCKSTEP_ASSIGN(std::string && reply, receive());
    if (at >= purposes.size()) {
      replies.push_back(std::move(reply));
    } else if (reply != "OK") {
      return runtime_failure(cat("the stub would not ", purposes[at], ": ",
                                 reply.empty() ? "not supported" : excerpt(reply, 60)));
    }
  }
  return replies;
}

absl::StatusOr<std::string> PacketLink::ask(const std::string& request) {
  LOCKSTEP_ASSIGN(std::vector<std::string> replies, ask_all({&request, 1}));
  return std::move(replies.front());
}

}  // namespace lockstep::gdb
