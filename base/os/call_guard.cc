#include "base/os/call_guard.h"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "base/cat.h"
#include "base/os/fatal.h"
#include "base/os/interrupt.h"

// A thread that fails only notes why and stops for good. The watchdog thread, whose stack is sound
// and which holds no lock, writes the message and ends the process.
namespace lockstep {
namespace {

using GuardClock = std::chrono::steady_clock;

constexpr int kCallFailedCode = 3;
constexpr std::chrono::milliseconds kWatchInterval{50};
constexpr std::chrono::seconds kHurriedTimeout{2};
constexpr std::chrono::seconds kAttemptTime{1};
constexpr unsigned kExplainingSeconds = 4;
constexpr std::size_t kSignalStackBytes = std::size_t{64} << 10;

struct CrashSignal {
  int number;
  const char* fault;
  struct sigaction before {};
};
CrashSignal crash_signals[] = {
    {SIGSEGV, "crashed with SIGSEGV (a bad address or a stack overflow)"},
    {SIGBUS, "crashed with SIGBUS"},
    {SIGFPE, "crashed with SIGFPE (a division by zero or its overflow)"},
    {SIGILL, "crashed with SIGILL"},
    {SIGTRAP, "crashed with SIGTRAP"},
    {SIGABRT, "aborted (a failed check or an uncaught exception)"},
};

class WatchedThread;
struct Watchlist {
  std::mutex mutex;
  std::set<WatchedThread*> threads;
};

std::atomic<bool> guard_is_installed = false;
std::atomic<GuardClock::time_point> hurry_from = GuardClock::time_point::max();
std::atomic<const char*> first_fault = nullptr;
std::atomic<const GuardedCall*> failed_call = nullptr;
thread_local WatchedThread* watched_self = nullptr;
thread_local std::atomic<bool>* attempt_failed = nullptr;

Watchlist& watchlist() {
  static auto* const list = new Watchlist;
  return *list;
}

int stop_signal() { return SIGRTMIN + 3; }

[[noreturn]] void stop_thread(const char* fault) {
  if (attempt_failed != nullptr) *attempt_failed = true;
  if (const char* none = nullptr; first_fault.compare_exchange_strong(none, fault)) {
    failed_call = detail::call_slot.call.load();
  }
  while (true) ::pause();
}

class WatchedThread {
 public:
  WatchedThread() : signal_stack_(new char[kSignalStackBytes]) {
    const stack_t stack{signal_stack_.get(), 0, kSignalStackBytes};
    ::sigaltstack(&stack, &stack_before_);
    watched_self = this;
    const std::lock_guard lock(watchlist().mutex);
    watchlist().threads.insert(this);
  }
  WatchedThread(const WatchedThread&) = delete;
  ~WatchedThread() {
    // exit() destroys a thread's objects before anything else.
    notice_exit();
    watched_self = nullptr;
    ::sigaltstack(&stack_before_, nullptr);
    const std::lock_guard lock(watchlist().mutex);
    watchlist().threads.erase(this);
  }

  // On the watchdog. Counting its rounds leaves out the time that a debugger holds the process.
  void look() {
    const std::uint64_t calls = slot_.calls_made;
    const bool is_same_call = slot_.call != nullptr && calls == calls_seen_;
    rounds_ = is_same_call ? rounds_ + 1 : 0;
    calls_seen_ = calls;
    lateness_ = is_same_call ? lateness() : nullptr;
    if (lateness_ != nullptr) ::pthread_kill(thread_, stop_signal());
  }

  // On the thread itself, since the call may have returned meanwhile.
  void stop_if_late() const {
    const char* const fault = lateness_;
    if (fault != nullptr && slot_.call != nullptr && slot_.calls_made == calls_seen_) {
      stop_thread(fault);
    }
  }

 private:
  [[nodiscard]] const char* lateness() const {
    const auto taken = rounds_ * kWatchInterval;
    if (taken.count() >= slot_.timeout_ms) return "did not return within --timeout";
    if (taken < kHurriedTimeout) return nullptr;
    if (was_interrupted()) return "did not return after an interrupt";
    return GuardClock::now() >= hurry_from.load() ? "did not return within --max-time" : nullptr;
  }

  const detail::CallSlot& slot_ = detail::call_slot;
  pthread_t thread_ = ::pthread_self();
  std::unique_ptr<char[]> signal_stack_;
  stack_t stack_before_{};
  std::atomic<std::uint64_t> calls_seen_ = 0;
  std::atomic<const char*> lateness_ = nullptr;
  int rounds_ = 0;
};

void handle_signal(int number, void (*handler)(int), struct sigaction* before = nullptr) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_ONSTACK | SA_RESTART;
  ::sigaction(number, &action, before);
}

void on_crash_signal(int number) {
  for (const CrashSignal& crash : crash_signals) {
    if (crash.number != number) continue;
    if (detail::call_slot.call != nullptr || first_fault != nullptr) stop_thread(crash.fault);
    ::sigaction(number, &crash.before, nullptr);
    ::raise(number);
  }
}

[[noreturn]] void watch_calls() {
  while (failed_call == nullptr) {
    std::this_thread::sleep_for(kWatchInterval);
    const std::lock_guard lock(watchlist().mutex);
    for (WatchedThread* thread : watchlist().threads) thread->look();
  }
  // The stopped thread may hold the allocator's lock, or have damaged the heap.
  handle_signal(SIGALRM, [](int) { exit_with_error(kCallFailedCode, first_fault.load()); });
  ::alarm(kExplainingSeconds);
  const GuardedCall& call = *failed_call;
  exit_with_error(kCallFailedCode, call.callee->explain(call, first_fault.load()));
}

}  // namespace

void install_call_guard() {
  for (CrashSignal& crash : crash_signals) {
    handle_signal(crash.number, on_crash_signal, &crash.before);
  }
  handle_signal(stop_signal(), [](int) {
    if (watched_self != nullptr) watched_self->stop_if_late();
  });
  guard_is_installed = true;
}

void hurry_guarded_calls_after(std::chrono::milliseconds time) {
  hurry_from = GuardClock::now() + time;
}

void fail_guarded_call(const char* fault) {
  const GuardedCall* const call = detail::call_slot.call;
  if (guard_is_installed && call != nullptr) stop_thread(fault);
  std::fprintf(stderr, "the game %s\n", fault);
  std::abort();
}

void notice_exit() {
  if (guard_is_installed && detail::call_slot.call != nullptr) stop_thread("called exit()");
}

bool attempt(std::function<void()> work) {
  struct Outcome {
    std::atomic<bool> finished = false;
    std::atomic<bool> failed = false;
  };
  const auto outcome = std::make_shared<Outcome>();
  std::thread([outcome, work = std::move(work)] {
    attempt_failed = &outcome->failed;
    work();
    outcome->finished = true;
  }).detach();
  const auto end = GuardClock::now() + kAttemptTime;
  while (!outcome->finished && !outcome->failed && GuardClock::now() < end) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return outcome->finished;
}

void detail::prepare_call_slot() {
  call_slot.library_generation = Library::generation;
  Library::prepare_thread();
  if (!guard_is_installed) return;
  thread_local WatchedThread watched;
  static std::once_flag started;
  std::call_once(started, [] { std::thread(watch_calls).detach(); });
}

}  // namespace lockstep
