#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include <optional>
#include "base/os/ipc/process.h"
#include "base/status.h"

namespace lockstep {

inline constexpr std::string_view kClockLibraryName = ".lockstep-clock.so";

/// Whether this build has the clock, which is for x86.
[[nodiscard]] bool has_virtual_clock();

/// The library itself, for a program whose pointers have `word_size` bytes.
[[nodiscard]] std::optional<std::string_view> clock_library(std::size_t word_size);

/// Writes the clock's library to `folder`, and has it preloaded. It acts only in `program`, whose
/// pointers have `word_size` bytes, and not in a launcher or a debugger on the way there.
absl::Status add_virtual_clock(const std::string& program, std::size_t word_size,
                               std::uint64_t seed, const std::string& folder,
                               ProcessOptions& options);

/// For a host that was started with the clock and runs a game on its own thread. The thread has
/// the virtual clock, set to `time`, while this object lasts, and the real one after it.
class VirtualTime {
 public:
  explicit VirtualTime(std::chrono::nanoseconds time) { set(time.count()); }
  VirtualTime(const VirtualTime&) = delete;
  ~VirtualTime() { use_real_clock(); }

  /// The host's first call.
  static void use_real_clock() { set(-1); }

 private:
  static void set(std::int64_t nanoseconds);
};

}  // namespace lockstep
