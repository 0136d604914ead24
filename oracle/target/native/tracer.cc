#include "oracle/target/native/tracer.h"

#include <sys/ptrace.h>
#include <sys/wait.h>

#include <algorithm>
#include <bit>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "absl/strings/numbers.h"
#include "base/cat.h"
#include "base/os/file.h"
#include "oracle/target/native/emulation.h"

namespace lockstep::native {
namespace {

using target::Stop;
using target::Watchpoint;

constexpr long kProgramOptions =
    PTRACE_O_EXITKILL | PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK;
constexpr long kLauncherOptions = kProgramOptions | PTRACE_O_TRACEVFORK;
constexpr std::size_t kDebugRegisters = 4;

int event_of(int status) { return status >> 16; }
// The signal that a stopped thread was about to get.
int signal_of(int status) { return event_of(status) == 0 ? WSTOPSIG(status) : 0; }

std::string describe_end(int status) {
  if (WIFEXITED(status)) return cat("exited with status ", WEXITSTATUS(status));
  const char* const name = ::sigabbrev_np(WTERMSIG(status));
  return cat("was ended by signal ", WTERMSIG(status),
             name != nullptr ? cat(" (SIG", name, ")") : "");
}

}  // namespace

absl::Status Tracer::seize(pid_t launcher) {
  process_ = launcher;
  launchers_ = {launcher};
  if (::ptrace(PTRACE_SEIZE, launcher, nullptr, kLauncherOptions) == 0) return absl::OkStatus();
  return bad_input(
      cat(message_of(errno_failure("this system does not let Lockstep trace its own child")),
          ". Set kernel.yama.ptrace_scope to 1 or less; in a container, allow the ptrace call, as "
          "--cap-add=SYS_PTRACE does; and do not run Lockstep under strace -f"));
}

void Tracer::abort() {
  is_aborted_ = true;
  if (const pid_t id = process_; id > 0) ::kill(id, SIGKILL);
}

absl::StatusOr<std::pair<pid_t, int>> Tracer::wait(pid_t id) {
  while (!is_aborted_) {
    int status = 0;
    const auto is_wanted = [&](const auto& change) { return id < 0 || change.first == id; };
    if (const auto kept = std::ranges::find_if(changes_, is_wanted); kept != changes_.end()) {
      const std::pair change = *kept;
      changes_.erase(kept);
      return change;
    }
    // A process's end is told only after that of each thread, so a wait for it alone could hang.
    const pid_t changed = ::waitpid(-1, &status, __WALL | __WNOTHREAD);
    if (changed > 0) changes_.emplace_back(changed, status);
    if (changed < 0 && errno != EINTR) return runtime_failure("the program has gone");
  }
  return runtime_failure("timed out");
}

bool Tracer::runs_program(pid_t id) const {
  namespace fs = std::filesystem;
  const std::string running = cat("/proc/", id, "/exe");
  std::error_code error;
  if (fs::equivalent(running, program_, error)) return true;
  const std::uintmax_t size = fs::file_size(running, error);
  return !error && size == fs::file_size(program_, error) &&
         read_file(running, size).value_or("") == read_file(program_, size).value_or(" ");
}

void Tracer::adopt(pid_t id) {
  ::ptrace(PTRACE_SETOPTIONS, id, nullptr, kProgramOptions);
  launchers_.erase(id);
  process_ = id;
  thread_ = Thread(id);
  memory_ = ProcessMemory(id);
  stopped_at_.reset();
  former_breakpoints_.clear();
  watchpoints_.clear();
}

absl::Status Tracer::await_program() {
  const pid_t first = process_;
  std::string ending;
  while (!launchers_.empty()) {
    process_ = *launchers_.begin();
    LOCKSTEP_ASSIGN(const auto change, wait(-1));
    const auto [id, status] = change;
    if (!WIFSTOPPED(status)) {
      launchers_.erase(id);
      if (id == first) ending = describe_end(status);
      continue;
    }
    if (event_of(status) == PTRACE_EVENT_EXEC && runs_program(id)) {
      adopt(id);
      return absl::OkStatus();
    }
    // Its parent may end before the child has been heard of.
    if (unsigned long child = 0;
        event_of(status) == PTRACE_EVENT_FORK &&
        ::ptrace(PTRACE_GETEVENTMSG, id, nullptr, &child) == 0 &&
        ::waitid(P_PID, static_cast<id_t>(child), nullptr,
                 WEXITED | WNOHANG | WNOWAIT | __WALL | __WNOTHREAD) == 0) {
      launchers_.insert(static_cast<pid_t>(child));
    }
    if (::tgkill(id, id, 0) == 0) launchers_.insert(id);
    Thread(id).run(signal_of(status));
  }
  process_ = -1;
  return runtime_failure(cat("the command in \"start\" ", ending, " without running ", program_));
}

void Tracer::switch_to(Thread process, ProcessMemory::Breakpoints breakpoints,
                       std::optional<std::uint64_t> at) {
  if (const pid_t old = process_.exchange(process.id()); old > 0) ::kill(old, SIGKILL);
  std::erase_if(changes_, [](const auto& change) { return !WIFSTOPPED(change.second); });
  thread_ = process;
  memory_ = ProcessMemory(process.id(), std::move(breakpoints));
  stopped_at_ = at;
  held_signals_.clear();
  unreported_ = 0;
  if (!watchpoints_.empty()) static_cast<void>(thread_.set_debug_registers(watchpoints_));
}

std::vector<pid_t> Tracer::threads() const {
  std::vector<pid_t> ids;
  std::error_code error;
  for (std::filesystem::directory_iterator task(cat("/proc/", process(), "/task"), error), end;
       !error && task != end; task.increment(error)) {
    if (pid_t id = 0; absl::SimpleAtoi(task->path().filename().string(), &id)) ids.push_back(id);
  }
  return ids;
}

absl::Status Tracer::set_breakpoints(std::span<const std::uint64_t> addresses) {
  for (const auto& [address, instruction] : ProcessMemory::Breakpoints(memory_.breakpoints())) {
    if (std::ranges::binary_search(addresses, address)) continue;
    memory_.remove_breakpoint(address);
    former_breakpoints_.insert(address);
  }
  for (const std::uint64_t address : addresses) {
    if (!memory_.breakpoints().contains(address)) LOCKSTEP_TRY(memory_.add_breakpoint(address));
  }
  return absl::OkStatus();
}

absl::Status Tracer::set_debug_registers(std::vector<Watchpoint> watchpoints) {
  if (watchpoints == watchpoints_) return absl::OkStatus();
  if (watchpoints.size() > kDebugRegisters) {
    return bad_input(cat("the processor has ", kDebugRegisters, " hardware breakpoints, and ",
                         watchpoints.size(), " are needed"));
  }
  if (!thread_.set_debug_registers(watchpoints))
    return absl::UnavailableError("this machine does not offer the processor's debug registers");
  watchpoints_ = std::move(watchpoints);
  has_watched_ = true;
  unreported_ = 0;
  // Each of the others gets them at its next stop.
  for (const pid_t id : threads()) {
    if (id != thread_.id()) ::ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr);
  }
  return absl::OkStatus();
}

absl::StatusOr<int> Tracer::step(Thread& thread) {
  while (true) {
    thread.step();
    LOCKSTEP_ASSIGN(const auto change, wait(thread.id()));
    const int status = change.second;
    if (!WIFSTOPPED(status)) return runtime_failure("the program " + describe_end(status));
    const int signal = signal_of(status);
    if (signal == 0) continue;
    const bool is_from_processor = thread.signal_cause() > 0;
    if (is_from_processor && signal == SIGTRAP) return 0;
    if (is_from_processor &&
        (signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE))
      return signal;
    // Its handler would return to the breakpoint, and count as a second stop there.
    held_signals_.push_back(signal);
  }
}

absl::StatusOr<std::optional<Stop>> Tracer::leave_breakpoint() {
  const std::optional<std::uint64_t> address = std::exchange(stopped_at_, std::nullopt);
  const auto under = address ? memory_.breakpoints().find(*address) : memory_.breakpoints().end();
  if (under == memory_.breakpoints().end() || thread_.registers().rip != *address ||
      (watchpoints_.empty() && !on_memory_fault &&
       emulate(under->second, word_size_, thread_, memory_)))
    return std::nullopt;
  memory_.remove_breakpoint(*address);
  LOCKSTEP_ASSIGN(const int fault, step(thread_));
  LOCKSTEP_ASSIGN(const std::optional<Stop> watched,
                  fault == SIGSEGV && on_memory_fault ? on_memory_fault(thread_) : std::nullopt);
  LOCKSTEP_TRY(memory_.add_breakpoint(*address));
  if (watched) return watched;
  if (fault != 0) held_signals_.push_back(fault);
  return fault != 0 || watchpoints_.empty() ? std::nullopt : fired_watchpoint(thread_);
}

std::optional<Stop> Tracer::fired_watchpoint(const Thread& thread) {
  if (unreported_ == 0)
    unreported_ = thread.take_fired_registers() & ((1U << watchpoints_.size()) - 1);
  if (unreported_ == 0) return std::nullopt;
  const Watchpoint& fired = watchpoints_[static_cast<std::size_t>(std::countr_zero(unreported_))];
  unreported_ &= unreported_ - 1;
  return Stop{
      fired.kind == Watchpoint::Kind::execute ? Stop::Kind::breakpoint : Stop::Kind::watchpoint,
      fired.address};
}

// Nothing if the thread has been sent on.
std::optional<Stop> Tracer::handle_trap(Thread& thread) {
  const int cause = thread.signal_cause();
  const std::uint64_t address = thread.registers().rip - 1;
  const bool is_breakpoint = cause == SI_KERNEL && memory_.breakpoints().contains(address);
  // Another thread may have run into a breakpoint just before it was removed.
  const bool is_ours =
      is_breakpoint || (cause == SI_KERNEL && former_breakpoints_.contains(address));
  if (is_ours) thread.change_registers().rip = address;
  if (is_breakpoint) {
    stopped_at_ = address;
    return Stop{Stop::Kind::breakpoint, address};
  }
  const bool is_watched = cause == TRAP_HWBKPT && has_watched_;
  const std::optional<Stop> stop = is_watched ? fired_watchpoint(thread) : std::nullopt;
  if (!stop) thread.run(is_ours || is_watched ? 0 : SIGTRAP);
  return stop;
}

// A child of the program has a copy of its code, and would die of the breakpoints.
void Tracer::release(pid_t id, int signal) {
  if (launchers_.erase(id) == 0 && runs_program(id)) {
    ProcessMemory memory(id, memory_.breakpoints());
    for (const auto& [address, instruction] : memory_.breakpoints())
      memory.remove_breakpoint(address);
  }
  ::ptrace(PTRACE_DETACH, id, nullptr, static_cast<long>(signal));
}

absl::StatusOr<std::optional<Stop>> Tracer::handle_stop(pid_t id, int status) {
  if (id != thread_.id() && ::tgkill(process_, id, 0) != 0) {
    release(id, signal_of(status));
    return std::nullopt;
  }
  Thread thread(id);
  if (event_of(status) == PTRACE_EVENT_EXEC) {
    if (runs_program(id)) {
      adopt(id);
    } else {
      ::ptrace(PTRACE_SETOPTIONS, id, nullptr, kLauncherOptions);
      launchers_ = {id};
      thread.run();
      LOCKSTEP_TRY(at_place("the program has executed another", await_program()));
    }
    return Stop{Stop::Kind::new_image};
  }
  if (has_watched_ && event_of(status) == PTRACE_EVENT_STOP)
    static_cast<void>(thread.set_debug_registers(watchpoints_));
  if (signal_of(status) == SIGSEGV && on_memory_fault) {
    LOCKSTEP_ASSIGN(const std::optional<Stop> watched, on_memory_fault(thread));
    if (watched) thread_ = thread;
    if (watched) return watched;
  }
  if (signal_of(status) != SIGTRAP) {
    thread.run(signal_of(status));
    return std::nullopt;
  }
  const std::optional<Stop> stop = handle_trap(thread);
  if (stop) thread_ = thread;
  return stop;
}

absl::StatusOr<Stop> Tracer::resume() {
  if (process_ < 0) return runtime_failure("the program has ended");
  LOCKSTEP_ASSIGN(std::optional<Stop> stop,
                  unreported_ != 0 ? fired_watchpoint(thread_) : leave_breakpoint());
  if (stop) return *stop;
  const int signal = held_signals_.empty() ? 0 : held_signals_.back();
  for (std::size_t at = 0; at + 1 < held_signals_.size(); ++at)
    ::tgkill(process_, thread_.id(), held_signals_[at]);
  held_signals_.clear();
  thread_.run(signal);
  while (!stop) {
    LOCKSTEP_ASSIGN(const auto change, wait(-1));
    const auto [id, status] = change;
    if (WIFSTOPPED(status)) {
      LOCKSTEP_ASSIGN(stop, handle_stop(id, status));
    } else if (id == process_) {
      process_ = -1;
      return runtime_failure("the program " + describe_end(status));
    }
  }
  return *stop;
}

}  // namespace lockstep::native
