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
  enum class Event : std::uint8_t {
    trap,   ///< It may be at a breakpoint.
    exec,   ///< It runs a new image, with no breakpoints.
    write,  ///< It has written to what is watched.
  };

  RemoteTarget(Channel& channel, BreakpointStyle style) : link_(channel), style_(style) {}

  [[nodiscard]] PacketLink& link() { return link_; }
  /// The first call: agrees on features.
  absl::Status greet();
  /// The most bytes of memory that one packet may carry.
  [[nodiscard]] std::size_t transfer_size() const { return transfer_size_; }
  /// Whether the stub has a qXfer object, such as "auxv" or "features".
  [[nodiscard]] bool offers(const std::string& object) const;

  /// Replaces all breakpoints.
  absl::Status set_breakpoints(std::span<const std::uint64_t> addresses);
  [[nodiscard]] const std::vector<std::uint64_t>& breakpoints() const { return breakpoints_; }
  /// Sets or removes a watchpoint for writes.
  absl::Status watch(bool insert, std::uint64_t address, std::uint64_t size);
  /// Runs to the next event. Signals on the way are passed to the program. Its end is a runtime
  /// failure. `blocking` holds the breakpoints that may lie under it, which it must step over.
  absl::StatusOr<Event> resume(std::span<const std::uint64_t> blocking);
  /// The last trap was the program's own, so it gets the signal when it runs on.
  void pass_trap_on() { held_.push_back(last_); }
  /// Whether the stub says that the last trap is a signal, and no breakpoint.
  [[nodiscard]] bool trap_is_a_signal() const;
  /// A register that came with the last stop and has not been written since, in hex.
  [[nodiscard]] std::optional<std::string> expedited(std::uint64_t number) const;
  void forget_expedited() { last_.details.clear(); }

  /// Gives the stub a command of its own, as GDB's `monitor` does.
  absl::Status monitor(const std::string& command);
  /// A whole qXfer object.
  absl::StatusOr<std::string> read_object(const std::string& object, const std::string& annex);
  /// A file in the program's own folder of /proc; empty if the stub cannot read it.
  absl::StatusOr<std::string> read_process_file(const std::string& name);
  /// Ends the program, or else leaves it running without our breakpoints.
  void leave(bool kill);

 private:
  struct Stop {
    std::uint64_t signal = 0;
    std::string thread;
    std::string details;
  };

  [[nodiscard]] std::string breakpoint_request(bool insert, std::uint64_t address) const;
  void post_breakpoint(bool insert, std::uint64_t address);
  absl::Status choose_breakpoint_type(std::uint64_t address);
  absl::Status step_over(std::span<const std::uint64_t> blocking);
  absl::StatusOr<Stop> await_stop(const std::string& request);
  [[nodiscard]] std::string continuation(const std::optional<Stop>& signal) const;

  PacketLink link_;
  BreakpointStyle style_;
  std::string features_;
  std::size_t transfer_size_ = 128;
  bool has_vcont_ = false;
  bool has_chosen_type_ = false;
  std::vector<std::uint64_t> breakpoints_;
  std::vector<Stop> held_;  // Signals that the program has yet to be given.
  Stop last_;
};

}  // namespace lockstep::gdb
