#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/caveat.h"
#include "base/status.h"
#include "oracle/memory/memory.h"
#include "oracle/memory/number_type.h"

namespace lockstep::target {

struct Input;

/// Why a program has stopped.
struct Stop {
  enum class Kind : std::uint8_t {
    breakpoint,  ///< Before the instruction at `address`.
    unplaced,    ///< At some breakpoint, behind a stub that cannot say which.
    watchpoint,  ///< After the access to what is watched at `address`.
    new_image,   ///< The program has executed itself anew. It has no breakpoints now.
  };

  Kind kind = Kind::breakpoint;
  std::uint64_t address = 0;
};

/// One of the processor's debug registers.
struct Watchpoint {
  enum class Kind : std::uint8_t { execute, write, access };

  Kind kind = Kind::write;
  std::uint64_t address = 0;  ///< A multiple of the size.
  std::uint8_t size = 1;      ///< 1, 2, 4 or 8.
  bool operator==(const Watchpoint&) const = default;
};

/// A program under a debugger: the one interface that the back ends of `gdb:` and `native:` have.
/// It is stopped between calls, at first before its first instruction. Its end is a runtime
/// failure.
class Debuggee {
 public:
  using Work = std::function<absl::Status()>;
  using CopyId = std::uint64_t;

  virtual ~Debuggee() = default;

  /// Runs work that uses the methods below, which may be on another thread. After a runtime
  /// failure, which gains what is known about the program's end, the program may be gone.
  virtual absl::Status perform(const Work& work) = 0;
  /// Starts the time-out afresh.
  virtual void renew_deadline() = 0;

  virtual absl::Status read(std::uint64_t address, std::span<std::uint8_t> bytes) = 0;
  /// A failure may only be reported by a later call.
  virtual absl::Status write(std::uint64_t address, std::span<const std::uint8_t> bytes) = 0;
  /// As BatchedMemory::fetch.
  virtual absl::Status fetch(std::span<BatchedMemory::Block> blocks) = 0;

  /// Of the thread that has stopped. An unknown name is bad input.
  virtual absl::StatusOr<std::uint64_t> read_register(const std::string& name) = 0;
  /// A type narrower than the register replaces its low bytes.
  virtual absl::Status write_register(const std::string& name, const NumberType& type,
                                      WideInteger number) = 0;
  /// What Linux told the program about where it was loaded; empty if the back end cannot say.
  virtual absl::StatusOr<std::string> auxiliary_vector() = 0;
  /// The text of its /proc/PID/maps; likewise.
  virtual absl::StatusOr<std::string> memory_map() { return ""; }
  /// Where the program's addresses count from, if that vector is not what tells it.
  [[nodiscard]] virtual std::uint64_t program_base() const { return 0; }
  /// With BackEnd::has_screen: the bytes of a PNG file.
  virtual absl::StatusOr<std::string> screenshot() { return absl::UnimplementedError("no screen"); }

  /// Replaces all breakpoints. The addresses are sorted, and each comes once.
  virtual absl::Status set_breakpoints(std::span<const std::uint64_t> addresses) = 0;
  /// Replaces all watchpoints, in every thread. One that is for execution stops as a breakpoint.
  virtual absl::Status set_watchpoints(std::span<const Watchpoint> /*watchpoints*/) {
    return absl::UnimplementedError("this runtime has no watchpoints");
  }
  /// Runs on to the next stop. Signals on the way are passed to the program.
  virtual absl::StatusOr<Stop> resume() = 0;

  /// Gives a stub a command of its own, as GDB's `monitor` does.
  virtual absl::Status monitor(const std::string& /*command*/) {
    return bad_input("\"monitor\" is for the stubs of gdb:");
  }

  /// With BackEnd::takes_input, it is called before each tick.
  virtual absl::Status hold_input(const Input& /*input*/) { return absl::OkStatus(); }

  /// If Linux's loader does not load the modules: where the program passes when they have changed.
  [[nodiscard]] virtual std::optional<std::uint64_t> loader_notification() const {
    return std::nullopt;
  }
  /// Then the first address of each, by the name of its file in lower case.
  virtual absl::StatusOr<std::map<std::string, std::uint64_t>> loaded_files() {
    return absl::UnimplementedError("no loader of its own");
  }

  // Only a back end whose BackEnd::can_copy is set has these.

  /// Keeps a stopped copy of the program as it is now.
  virtual absl::StatusOr<CopyId> copy() { return absl::UnimplementedError("no copies"); }
  /// False if something that copies share, such as a file, has changed since it was made.
  virtual absl::StatusOr<bool> is_current(CopyId /*copy*/) { return true; }
  /// Ends the program, and goes on with a copy of that copy.
  virtual absl::Status become(CopyId /*copy*/) { return absl::UnimplementedError("no copies"); }
  virtual void discard(CopyId /*copy*/) {}

  /// What it has had to assume. It may be called outside perform.
  [[nodiscard]] virtual std::vector<Caveat> caveats() const { return {}; }
};

}  // namespace lockstep::target
