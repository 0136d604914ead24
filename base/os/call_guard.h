#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>

#include "base/os/library.h"

// Calls into code that may crash, exit or never return. Such code cannot be resumed, so the
// process ends with exit code 3 and says what the call was doing.
namespace lockstep {

struct GuardedCall {
  /// What is being called, how long it may take, and how to tell of its failure.
  struct Callee {
    std::chrono::milliseconds timeout{};
    /// The whole message. It runs on another thread, and reaches the callee only through `attempt`.
    std::function<std::string(const GuardedCall& call, const std::string& fault)> explain;
  };

  const Callee* callee;
  const char* function;
};

/// Installs the signal handlers. For main() only: without it, a guarded call is a plain call.
void install_call_guard();
/// Once this much time has passed, as after an interrupt, a call gets two seconds at most.
void hurry_guarded_calls_after(std::chrono::milliseconds time);
/// Inside a guarded call: its result breaks the callee's contract.
[[noreturn]] void fail_guarded_call(const char* fault);
/// For exit handlers. It does not return if a guarded call is what exits.
void notice_exit();

/// For Callee::explain: runs `work` on a new thread, and gives up on it if it fails or takes a
/// second. Returns whether it finished. If not, what it refers to must stay alive.
bool attempt(std::function<void()> work);

namespace detail {

struct CallSlot {
  std::atomic<const GuardedCall*> call = nullptr;
  std::atomic<std::uint64_t> calls_made = 0;
  std::atomic<std::chrono::milliseconds::rep> timeout_ms = 0;
  unsigned library_generation = 0;
};
inline constinit thread_local CallSlot call_slot;

void prepare_call_slot();

}  // namespace detail

/// Returns work(). Guarded calls do not nest. No destructor clears the slot, so that it is still
/// set when an exception ends the process.
template <class Work>
[[gnu::always_inline]] inline auto guarded(const GuardedCall& call, Work work) {
  constexpr auto kRelaxed = std::memory_order_relaxed;
  detail::CallSlot& slot = detail::call_slot;
  if (slot.library_generation != Library::generation.load(kRelaxed)) [[unlikely]] {
    detail::prepare_call_slot();
  }
  slot.calls_made.store(slot.calls_made.load(kRelaxed) + 1, kRelaxed);
  slot.timeout_ms.store(call.callee->timeout.count(), kRelaxed);
  slot.call.store(&call, kRelaxed);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  const auto leave = [&] {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    slot.call.store(nullptr, kRelaxed);
  };
  if constexpr (std::is_void_v<decltype(work())>) {
    work();
    leave();
  } else {
    auto result = work();
    leave();
    return result;
  }
}

}  // namespace lockstep
