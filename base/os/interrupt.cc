#include "base/os/interrupt.h"

#include <poll.h>

#include <atomic>
#include <csignal>

namespace lockstep {
namespace {

std::atomic<bool> interrupt_seen = false;

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int) { interrupt_seen = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // A soft limit on processor time sends this every second, up to the hard limit.
  action.sa_flags = SA_RESTART;
  sigaction(SIGXCPU, &action, nullptr);
}

bool was_interrupted() { return interrupt_seen.load(std::memory_order_relaxed); }

bool await_input(int descriptor) {
  constexpr int kPatienceMs = 200;
  pollfd watched{descriptor, POLLIN, 0};
  while (::poll(&watched, 1, kPatienceMs) <= 0) {
    if (was_interrupted()) return false;
  }
  return true;
}

}  // namespace lockstep
