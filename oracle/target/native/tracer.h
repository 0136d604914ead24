#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "oracle/target/native/process_memory.h"
#include "oracle/target/native/thread.h"

namespace lockstep::native {

/// Run control with ptrace, for one thread of ours. Between calls, the program's thread that made
/// the last stop is stopped; its other threads run on until they have something to report.
class Tracer {
 public:
  /// `program` is the file whose process is wanted. Its pointers have `word_size` bytes.
  Tracer(std::string program, std::size_t word_size)
      : program_(std::move(program)), word_size_(word_size) {}

  /// Begins to trace a process that we started, and that has yet to run the program.
  absl::Status seize(pid_t launcher);
  /// Follows it and its children until one of them is about to run the program.
  absl::Status await_program();
  /// Ends the program, and goes on with a stopped process that has these breakpoints.
  void switch_to(Thread process, ProcessMemory::Breakpoints breakpoints,
                 std::optional<std::uint64_t> at);

  [[nodiscard]] pid_t process() const { return process_; }
  [[nodiscard]] std::size_t word_size() const { return word_size_; }
  [[nodiscard]] Thread& thread() { return thread_; }
  [[nodiscard]] ProcessMemory& memory() { return memory_; }
  /// The breakpoint that made the last stop.
  [[nodiscard]] std::optional<std::uint64_t> stopped_at() const { return stopped_at_; }
  [[nodiscard]] std::vector<pid_t> threads() const;
  [[nodiscard]] const std::vector<target::Watchpoint>& debug_registers() const {
    return watchpoints_;
  }

  absl::Status set_breakpoints(std::span<const std::uint64_t> addresses);
  absl::Status set_debug_registers(std::vector<target::Watchpoint> watchpoints);
  absl::StatusOr<target::Stop> resume();
  /// Runs one instruction of a stopped thread. Signals that come first are kept for the program.
  /// Returns a fault that the instruction raised, or 0.
  absl::StatusOr<int> step(Thread& thread);
  /// The next change of that process or thread, or of any for -1. It is the raw status of waitpid.
  absl::StatusOr<std::pair<pid_t, int>> wait(pid_t id);

  /// Any thread may call it: the pending call and all later ones fail soon.
  void abort();

  /// If set, it gets each thread that is about to die of a memory fault. It may run the instruction
  /// and give a stop for it; otherwise the program gets the signal.
  std::function<absl::StatusOr<std::optional<target::Stop>>(Thread&)> on_memory_fault;

 private:
  absl::StatusOr<std::optional<target::Stop>> leave_breakpoint();
  absl::StatusOr<std::optional<target::Stop>> handle_stop(pid_t id, int status);
  std::optional<target::Stop> handle_trap(Thread& thread);
  std::optional<target::Stop> fired_watchpoint(const Thread& thread);
  void release(pid_t id, int signal);
  void adopt(pid_t id);
  [[nodiscard]] bool runs_program(pid_t id) const;

  std::string program_;
  std::size_t word_size_;
  std::atomic<pid_t> process_ = -1;  // Or any launcher, until the program is found.
  std::atomic<bool> is_aborted_ = false;
  std::set<pid_t> launchers_;
  Thread thread_;
  ProcessMemory memory_;
  std::optional<std::uint64_t> stopped_at_;
  std::set<std::uint64_t> former_breakpoints_;
  std::vector<target::Watchpoint> watchpoints_;
  bool has_watched_ = false;
  unsigned unreported_ = 0;  // Debug registers that fired together with one that was reported.
  std::vector<int> held_signals_;
  std::deque<std::pair<pid_t, int>> changes_;  // Those that came while another was awaited.
};

}  // namespace lockstep::native
