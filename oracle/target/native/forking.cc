#include "oracle/target/native/forking.h"

#include <sched.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <filesystem>

#include "absl/strings/numbers.h"
#include "base/cat.h"
#include "base/os/file.h"
#include "oracle/target/mappings.h"

namespace lockstep::native {
namespace {

// The numbers of a system call for 64-bit and for 32-bit programs.
struct SystemCall {
  unsigned long wide;
  unsigned long narrow;
};
constexpr SystemCall kClone{56, 120};
constexpr SystemCall kSeek{8, 19};
constexpr SystemCall kProtect{10, 125};

absl::Status place_system_call(Tracer& tracer, std::uint64_t scratch) {
  constexpr std::uint8_t kWideCall[] = {0x0F, 0x05};
  constexpr std::uint8_t kNarrowCall[] = {0xCD, 0x80};
  tracer.memory().remove_breakpoint(scratch);
  return tracer.memory().write(scratch, tracer.word_size() == 8 ? kWideCall : kNarrowCall);
}

// `scratch` holds the instruction that makes a system call.
absl::StatusOr<std::int64_t> inject(Tracer& tracer, Thread& thread, std::uint64_t scratch,
                                    SystemCall call, std::uint64_t first, std::uint64_t second,
                                    std::uint64_t third = 0) {
  const user_regs_struct saved = thread.registers();
  user_regs_struct& registers = thread.change_registers();
  const bool is_wide = tracer.word_size() == 8;
  registers.rip = scratch;
  registers.orig_rax = ~0ULL;  // Or Linux might take this for a call that it must restart.
  registers.rax = is_wide ? call.wide : call.narrow;
  (is_wide ? registers.rdi : registers.rbx) = first;
  (is_wide ? registers.rsi : registers.rcx) = second;
  registers.rdx = third;
  LOCKSTEP_ASSIGN(const int fault, tracer.step(thread));
  const unsigned long long result = thread.registers().rax;
  thread.change_registers() = saved;
  if (fault != 0)
    return runtime_failure(
        "the program's entry point cannot be run, so it cannot be copied; set \"copies\" to 0");
  return is_wide ? static_cast<std::int64_t>(result) : static_cast<std::int32_t>(result);
}

// The child belongs to the same parent, so the program never hears of it.
absl::StatusOr<Thread> fork_thread(Tracer& tracer, Thread& thread, std::uint64_t scratch) {
  LOCKSTEP_ASSIGN(const std::int64_t id,
                  inject(tracer, thread, scratch, kClone, CLONE_PARENT | SIGCHLD, 0));
  if (id < 0) {
    return runtime_failure(cat("cannot copy the program: ", std::strerror(static_cast<int>(-id)),
                               "; lower \"copies\""));
  }
  LOCKSTEP_ASSIGN(const auto change, tracer.wait(static_cast<pid_t>(id)));
  if (!WIFSTOPPED(change.second)) return runtime_failure("a copy of the program was killed");
  Thread child(static_cast<pid_t>(id));
  child.change_registers() = thread.registers();
  return child;
}

std::optional<std::uint64_t> file_offset(pid_t process, int descriptor) {
  const std::string text = read_file(cat("/proc/", process, "/fdinfo/", descriptor)).value_or("");
  std::uint64_t offset = 0;
  const bool is_given =
      text.starts_with("pos:") && absl::SimpleAtoi(text.substr(4, text.find('\n') - 4), &offset);
  return is_given ? std::optional(offset) : std::nullopt;
}

std::map<int, std::uint64_t> file_offsets(pid_t process) {
  std::map<int, std::uint64_t> offsets;
  std::error_code error;
  for (std::filesystem::directory_iterator file(cat("/proc/", process, "/fd"), error), end;
       !error && file != end; file.increment(error)) {
    int descriptor = 0;
    std::error_code ignored;
    if (!file->is_regular_file(ignored) ||
        !absl::SimpleAtoi(file->path().filename().string(), &descriptor))
      continue;
    if (const auto offset = file_offset(process, descriptor)) offsets[descriptor] = *offset;
  }
  return offsets;
}

}  // namespace

absl::StatusOr<Fork> fork_program(Tracer& tracer, std::uint64_t scratch) {
  LOCKSTEP_TRY(place_system_call(tracer, scratch));
  LOCKSTEP_ASSIGN(const Thread child, fork_thread(tracer, tracer.thread(), scratch));
  return Fork{child, tracer.memory().breakpoints(), tracer.stopped_at(), file_offsets(child.id())};
}

absl::Status resume_from(Fork& fork, Tracer& tracer, std::uint64_t scratch) {
  LOCKSTEP_ASSIGN(const Thread child, fork_thread(tracer, fork.process, scratch));
  tracer.switch_to(child, fork.breakpoints, fork.stopped_at);
  for (const auto& [descriptor, offset] : fork.file_offsets) {
    if (file_offset(child.id(), descriptor) == offset) continue;
    LOCKSTEP_TRY(inject(tracer, tracer.thread(), scratch, kSeek,
                        static_cast<std::uint64_t>(descriptor), offset)
                     .status());
  }
  return absl::OkStatus();
}

absl::Status protect_page(Tracer& tracer, Thread& thread, std::uint64_t scratch, std::uint64_t page,
                          int protection) {
  LOCKSTEP_TRY(place_system_call(tracer, scratch));
  // A page that the program has given back meanwhile needs no protection.
  return inject(tracer, thread, scratch, kProtect, page, target::kPageBytes,
                static_cast<std::uint64_t>(protection))
      .status();
}

}  // namespace lockstep::native
