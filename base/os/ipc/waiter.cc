#include "base/os/ipc/waiter.h"

#include <sched.h>

#include <algorithm>
#include <chrono>

namespace lockstep {
namespace {

constexpr auto kAwakeTime = std::chrono::milliseconds(2);
constexpr unsigned kMostSleepsAfterAMiss = 1024;

}  // namespace

void Waiter::wait(std::span<pollfd> watched, int time_ms) {
  const auto is_ready = [&](int time) { return ::poll(watched.data(), watched.size(), time) != 0; };
  if (sleeps_due_ > 0 || time_ms == 0) {
    sleeps_due_ -= sleeps_due_ > 0 ? 1 : 0;
    is_ready(time_ms);
    return;
  }
  const auto end = std::chrono::steady_clock::now() + kAwakeTime;
  do {
    if (is_ready(0)) {
      sleeps_after_a_miss_ -= sleeps_after_a_miss_ / 16;
      return;
    }
    ::sched_yield();
  } while (std::chrono::steady_clock::now() < end);
  // The peer is slow, or others need this processor.
  sleeps_due_ = sleeps_after_a_miss_;
  sleeps_after_a_miss_ = std::min(2 * sleeps_after_a_miss_, kMostSleepsAfterAMiss);
  is_ready(time_ms);
}

}  // namespace lockstep
