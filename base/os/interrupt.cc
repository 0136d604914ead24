#include "base/os/interrupt.h"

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
}

bool was_interrupted() { return interrupt_seen.load(std::memory_order_relaxed); }

}  // namespace lockstep
