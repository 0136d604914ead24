#include "oracle/target/gdb/stub_debuggee.h"

#include <algorithm>

#include "base/cat.h"
#include "oracle/target/loaded_modules.h"

namespace lockstep::gdb {
namespace {

using target::Stop;

constexpr std::chrono::seconds kLeavingTime{1};

}  // namespace

// The stub ends its own child, which would otherwise be left for init to collect.
StubDebuggee::~StubDebuggee() {
  if (has_failed_ || !owner_) return;
  target_.link().set_deadline(deadline_in(kLeavingTime));
  target_.leave(owner_->is_ours());
  if (owner_->is_ours()) owner_->channel().finish(deadline_in(kLeavingTime));
}

absl::Status StubDebuggee::perform(const Work& work) {
  absl::Status status = work();
  if (!owner_) return status;
  has_failed_ |= is_runtime_failure(status) && owner_->is_ours();
  return owner_->explain(status);
}

absl::Status StubDebuggee::begin() {
  renew_deadline();
  LOCKSTEP_TRY(target_.greet());
  return await_the_program();
}

absl::StatusOr<std::string> StubDebuggee::auxiliary_vector() {
  return target_.offers("auxv") ? target_.read_object("auxv", "") : "";
}

// Two programs hardly ever have their entry points equally far from their headers.
absl::StatusOr<bool> StubDebuggee::runs_the_program() {
  const target::Module& program = *settings_.program;
  LOCKSTEP_ASSIGN(const std::string vector, program.is_elf ? auxiliary_vector() : "");
  if (vector.empty() || program.program_headers == 0) return true;
  const auto entry = auxiliary_value(vector, target::Auxiliary::entry_point, program);
  const auto headers = auxiliary_value(vector, target::Auxiliary::program_headers, program);
  return entry && headers && *entry - *headers == program.entry_point - program.program_headers;
}

absl::Status StubDebuggee::await_the_program() {
  while (true) {
    registers_.forget();
    LOCKSTEP_ASSIGN(const bool is_it, runs_the_program());
    if (is_it) return absl::OkStatus();
    absl::StatusOr<RemoteTarget::Event> event;
    while ((event = target_.resume({})).ok() && *event == RemoteTarget::Event::trap)
      target_.pass_trap_on();
    LOCKSTEP_TRY(at_place(cat("the stub runs something other than ", settings_.program->path),
                          event.status()));
  }
}

absl::Status StubDebuggee::write_register(const std::string& name, const NumberType& type,
                                          WideInteger number) {
  LOCKSTEP_ASSIGN(const std::string counter, registers_.counter());
  if (name == counter) stop_.reset();
  return registers_.write(name, type, number);
}

absl::Status StubDebuggee::monitor(const std::string& command) {
  target_.forget_expedited();
  return target_.monitor(command);
}

// Nothing for a trap that is the program's own.
absl::StatusOr<std::optional<Stop>> StubDebuggee::locate() {
  if (target_.trap_is_a_signal()) return std::nullopt;
  LOCKSTEP_ASSIGN(const std::string counter, registers_.counter());
  if (counter.empty()) return Stop{Stop::Kind::unplaced};
  LOCKSTEP_ASSIGN(std::uint64_t address, registers_.read(counter));
  const auto is_breakpoint = [&] { return std::ranges::count(target_.breakpoints(), address) > 0; };
  // A whole machine's breakpoints are linear, but its program counter is within a segment.
  const bool has_segments = registers_.has("cs") && registers_.has("cr0");
  if (!is_breakpoint() && has_segments) {
    LOCKSTEP_ASSIGN(const std::uint64_t segment, registers_.read("cs"));
    address += 16 * segment;
  }
  has_placed_a_stop_ |= is_breakpoint();
  if (is_breakpoint()) return Stop{Stop::Kind::breakpoint, address};
  // In protected mode, the stub does not give a segment's base.
  const bool may_be_elsewhere =
      has_segments || (!has_placed_a_stop_ && !target_.offers("auxv") && !registers_.has("cs"));
  return may_be_elsewhere ? std::optional(Stop{Stop::Kind::unplaced}) : std::nullopt;
}

absl::Status StubDebuggee::set_watchpoints(std::span<const target::Watchpoint> watchpoints) {
  for (const target::Watchpoint& old : std::exchange(watchpoints_, {}))
    LOCKSTEP_TRY(target_.watch(false, old.address, old.size));
  for (const target::Watchpoint& point : watchpoints) {
    if (point.kind != target::Watchpoint::Kind::write) return Debuggee::set_watchpoints({});
    LOCKSTEP_TRY(target_.watch(true, point.address, point.size));
    watchpoints_.push_back(point);
  }
  return absl::OkStatus();
}

absl::StatusOr<Stop> StubDebuggee::resume() {
  while (true) {
    std::vector<std::uint64_t> blocking =
        stop_ ? target_.breakpoints() : std::vector<std::uint64_t>();
    std::erase_if(blocking, [&](std::uint64_t at) {
      return stop_->kind == Stop::Kind::breakpoint && at != stop_->address;
    });
    stop_.reset();
    LOCKSTEP_ASSIGN(const RemoteTarget::Event event, target_.resume(blocking));
    if (event == RemoteTarget::Event::exec) {
      LOCKSTEP_TRY(await_the_program());
      return Stop{Stop::Kind::new_image};
    }
    if (event == RemoteTarget::Event::write) return Stop{Stop::Kind::watchpoint};
    LOCKSTEP_ASSIGN(stop_, locate());
    if (stop_) return *stop_;
    LOCKSTEP_TRY(pass_trap_on());
  }
}

// gdbserver winds the program counter back to any x86 trap instruction, not only to ours.
absl::Status StubDebuggee::pass_trap_on() {
  constexpr std::uint8_t kTrapInstruction = 0xCC;
  target_.pass_trap_on();
  LOCKSTEP_ASSIGN(const std::string counter, registers_.counter());
  if (!settings_.program->is_x86 || counter.empty()) return absl::OkStatus();
  LOCKSTEP_ASSIGN(const std::uint64_t address, registers_.read(counter));
  std::uint8_t byte = 0;
  if (!memory_.read(address, {&byte, 1}).ok() || byte != kTrapInstruction) return absl::OkStatus();
  return registers_.write(
      counter, {.width = static_cast<std::uint8_t>(settings_.program->word_size)}, address + 1);
}

}  // namespace lockstep::gdb
