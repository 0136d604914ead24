#pragma once

#include <poll.h>

#include <span>

namespace lockstep {

/// Waits for a peer that answers one message at a time. Waking an idle processor can take as long
/// as an emulator's frame, so it stays awake for a moment, for as long as that keeps paying.
class Waiter {
 public:
  /// As poll(2); a negative time has no limit.
  void wait(std::span<pollfd> watched, int time_ms);
  void wait_for_input(int descriptor) {
    pollfd watched{descriptor, POLLIN, 0};
    wait({&watched, 1}, -1);
  }

 private:
  unsigned sleeps_due_ = 0;
  unsigned sleeps_after_a_miss_ = 1;
};

}  // namespace lockstep
