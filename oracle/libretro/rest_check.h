#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "oracle/libretro/memory/core_memory.h"

namespace lockstep {

/// Finds a core whose threads go on changing its memory after a frame, so that no snapshot of it
/// can be trusted. It costs a core without threads nothing.
class RestCheck {
 public:
  /// Before the core is loaded.
  explicit RestCheck(const CoreMemory& memory);

  /// `next_frame` is when the next one begins, by the virtual clock.
  void after_frame(std::chrono::nanoseconds next_frame);
  /// Before each call into the core.
  void before_call();
  [[nodiscard]] bool has_failed() const { return has_failed_; }

 private:
  const CoreMemory& memory_;
  std::size_t own_threads_;
  std::uint64_t frames_ = 0;
  bool has_threads_ = false;
  bool has_failed_ = false;
  std::optional<std::uint64_t> digest_;
  std::uint64_t writes_ = 0;
};

}  // namespace lockstep
