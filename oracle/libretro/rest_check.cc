#include "oracle/libretro/rest_check.h"

#include <bit>
#include <utility>

#include "base/os/threads.h"
#include "oracle/clock/virtual_clock.h"

namespace lockstep {

RestCheck::RestCheck(const CoreMemory& memory)
    : memory_(memory), own_threads_(own_thread_count()) {}

void RestCheck::after_frame(std::chrono::nanoseconds next_frame) {
  ++frames_;
  if (!has_threads_ && (frames_ <= 4 || frames_ % 64 == 0)) {
    has_threads_ = own_thread_count() > own_threads_;
  }
  if (!has_threads_) return;
  digest_ = memory_.digest_of_shown();
  writes_ = memory_.writes();
  // Frames may follow each other too closely for a thread to get its turn between them.
  if (!std::has_single_bit(frames_) || *digest_ == 0) return;
  {
    const VirtualTime clock(next_frame);  // This wakes those that sleep.
  }
  wait_for_other_threads(std::chrono::milliseconds(3), std::chrono::milliseconds(100));
  has_failed_ |= memory_.digest_of_shown() != digest_;
}

void RestCheck::before_call() {
  const std::optional<std::uint64_t> digest = std::exchange(digest_, std::nullopt);
  if (digest && writes_ == memory_.writes()) has_failed_ |= memory_.digest_of_shown() != digest;
}

}  // namespace lockstep
