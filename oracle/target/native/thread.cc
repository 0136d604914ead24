#include "oracle/target/native/thread.h"

#include <sys/ptrace.h>

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <utility>

namespace lockstep::native {
namespace {

using Registers = user_regs_struct;

constexpr int kDebugStatus = 6;
constexpr int kDebugControl = 7;

// In the order of register_names.
constexpr unsigned long long Registers::*kRegisterFields[] = {
    &Registers::rax, &Registers::rcx, &Registers::rdx, &Registers::rbx,     &Registers::rsp,
    &Registers::rbp, &Registers::rsi, &Registers::rdi, &Registers::rip,     &Registers::eflags,
    &Registers::r8,  &Registers::r9,  &Registers::r10, &Registers::r11,     &Registers::r12,
    &Registers::r13, &Registers::r14, &Registers::r15, &Registers::fs_base, &Registers::gs_base};

std::size_t debug_register(std::size_t number) {
  return offsetof(user, u_debugreg) + number * sizeof(long);
}

}  // namespace

std::span<const std::string> Thread::register_names(std::size_t word_size) {
  static const std::vector<std::string> kNarrow = {"eax", "ecx", "edx", "ebx", "esp",
                                                   "ebp", "esi", "edi", "eip", "eflags"};
  static const std::vector<std::string> kWide = {
      "rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "rip",     "eflags",
      "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15", "fs_base", "gs_base"};
  return word_size == 4 ? kNarrow : kWide;
}

unsigned long long user_regs_struct::*Thread::field(const std::string& name,
                                                    std::size_t word_size) {
  const std::span<const std::string> names = register_names(word_size);
  return kRegisterFields[std::ranges::find(names, name) - names.begin()];
}

const user_regs_struct& Thread::registers() {
  if (!std::exchange(has_registers_, true)) ::ptrace(PTRACE_GETREGS, id_, nullptr, &registers_);
  return registers_;
}

user_regs_struct& Thread::change_registers() {
  static_cast<void>(registers());
  has_changed_ = true;
  return registers_;
}

void Thread::store_registers() {
  if (std::exchange(has_changed_, false)) ::ptrace(PTRACE_SETREGS, id_, nullptr, &registers_);
  has_registers_ = false;
}

int Thread::signal_cause() const {
  siginfo_t signal{};
  ::ptrace(PTRACE_GETSIGINFO, id_, nullptr, &signal);
  return signal.si_code;
}

std::uint64_t Thread::fault_address() const {
  siginfo_t signal{};
  ::ptrace(PTRACE_GETSIGINFO, id_, nullptr, &signal);
  return reinterpret_cast<std::uintptr_t>(signal.si_addr);
}

void Thread::run(int signal) {
  store_registers();
  ::ptrace(PTRACE_CONT, id_, nullptr, static_cast<long>(signal));
}

void Thread::step() {
  store_registers();
  ::ptrace(PTRACE_SINGLESTEP, id_, nullptr, nullptr);
}

bool Thread::set_debug_registers(std::span<const target::Watchpoint> watchpoints) const {
  using enum target::Watchpoint::Kind;
  bool is_taken = ::ptrace(PTRACE_POKEUSER, id_, debug_register(kDebugControl), nullptr) == 0;
  unsigned long control = 0;
  for (std::size_t at = 0; const target::Watchpoint& watched : watchpoints) {
    is_taken &= ::ptrace(PTRACE_POKEUSER, id_, debug_register(at), watched.address) == 0;
    const unsigned long access = watched.kind == execute ? 0 : watched.kind == write ? 1 : 3;
    const unsigned long length = watched.size == 8 ? 2 : watched.size - 1U;
    control |= 1UL << 2 * at | (access | length << 2) << (16 + 4 * at);
    ++at;
  }
  return is_taken && ::ptrace(PTRACE_POKEUSER, id_, debug_register(kDebugControl), control) == 0;
}

unsigned Thread::take_fired_registers() const {
  const long status = ::ptrace(PTRACE_PEEKUSER, id_, debug_register(kDebugStatus), nullptr);
  ::ptrace(PTRACE_POKEUSER, id_, debug_register(kDebugStatus), nullptr);
  return static_cast<unsigned>(status) & 15U;
}

}  // namespace lockstep::native
