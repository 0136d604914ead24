#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "oracle/target/gdb/packet_link.h"

namespace lockstep::gdb {

struct BreakpointStyle {
  bool hardware = false;
  std::uint64_t kind = 1;  ///< The architecture's own number; usually the instruction's size.
};

/// Run control of a program behind a GDB stub. The program is stopped between calls.
class RemoteTarget {
 public:
  RemoteTarget(Channel& channel, BreakpointStyle style) : link_(channel), style_(style) {}

  [[nodiscard]] PacketLink& link() { return link_; }
  /// The first call: agrees on features.
  absl::Status greet();
  /// The most bytes of memory that one packet may carry.
  [[nodiscard]] std::size_t transfer_size() const { return transfer_size_; }

  /// Runs until the program next arrives at one of the addresses. Signals on the way are passed to
  /// it. Its end is a runtime failure.
  absl::Status run_to(std::span<const std::uint64_t> addresses);
  /// Gives the stub a command of its own, as GDB's `monitor` does.
  absl::Status monitor(const std::string& command);
  /// A whole qXfer object, such as "auxv" or "features".
  absl::StatusOr<std::string> read_object(const std::string& object, const std::string& annex);
  /// Where a Linux program's entry point was loaded. `word_size` is that of its pointers.
  absl::StatusOr<std::uint64_t> entry_point(std::size_t word_size, bool big_endian);
  /// Ends the program, or else leaves it running without our breakpoints.
  void leave(bool kill);

 private:
  struct Stop {
    std::uint64_t signal = 0;
    std::string thread;
    bool at_breakpoint = false;
  };

  void post_breakpoints(bool insert);
  absl::Status leave_breakpoints();
  absl::StatusOr<Stop> resume(const std::string& request);
  [[nodiscard]] std::string continuation(const std::optional<Stop>& signal) const;

  PacketLink link_;
  BreakpointStyle style_;
  std::size_t transfer_size_ = 128;
  bool has_vcont_ = false;
  bool names_breakpoints_ = false;
  std::vector<std::uint64_t> breakpoints_;
  std::vector<Stop> held_;  // Signals that the program has yet to be given.
  std::string thread_;      // The one that is at a breakpoint, if the stub names threads.
};

}  // namespace lockstep::gdb
