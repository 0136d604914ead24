#include "oracle/target/wine/wine_debuggee.h"

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "base/cat.h"
#include "base/embedded.h"
#include "oracle/keys.h"
#include "oracle/target/input_command.h"
#include "oracle/target/wine/keyboard.h"

namespace lockstep {
std::span<const EmbeddedFile> wine_agents();
}

namespace lockstep::wine {
namespace {

using target::Stop;

// Below the stack pointer, for whatever the interrupted code keeps there.
constexpr std::uint64_t kSpareStackBytes = 256;

}  // namespace

absl::StatusOr<Agent> Agent::for_word_size(std::size_t word_size) {
  const std::string_view bytes = *find_embedded(wine_agents(), cat("agent", 8 * word_size, ".so"));
  LOCKSTEP_ASSIGN(target::Module module, target::Module::read(bytes, std::string(kFileName)));
  return Agent{bytes, std::move(module)};
}

std::uint64_t WineDebuggee::agent_address(const std::string& name) const {
  return agent_base_ + *plan_.agent->module.find(name);
}

template <class T>
absl::Status WineDebuggee::read_mailbox(std::size_t offset, T& value) {
  return read(mailbox_ + offset, {reinterpret_cast<std::uint8_t*>(&value), sizeof value});
}

template <class T>
absl::Status WineDebuggee::write_mailbox(std::size_t offset, const T& value) {
  return write(mailbox_ + offset, {reinterpret_cast<const std::uint8_t*>(&value), sizeof value});
}

absl::Status WineDebuggee::launch(target::LaunchPlan::Prepared prepared) {
  LOCKSTEP_TRY(begin(std::move(prepared)));
  return at_place("while Wine loaded the program",
                  NativeDebuggee::perform([&] { return start_agent(); }));
}

absl::Status WineDebuggee::start_agent() {
  // Nothing is mapped there yet, so this takes one of the processor's own breakpoints.
  const target::Watchpoint entry{target::Watchpoint::Kind::execute, plan_.kernel_entry_point};
  LOCKSTEP_TRY(set_watchpoints({&entry, 1}));
  LOCKSTEP_ASSIGN(const Stop stop, NativeDebuggee::resume());
  if (stop.address != entry.address)
    return runtime_failure("Wine started itself again, as it does for a program of another width");
  LOCKSTEP_TRY(set_watchpoints({}));

  LOCKSTEP_ASSIGN(const std::string maps, read_file(cat("/proc/", tracer().process(), "/maps")));
  const std::size_t name = maps.find(cat("/", Agent::kFileName, "\n"));
  if (name == std::string::npos) {
    return bad_input(
        "Lockstep's library was not loaded into Wine: the temporary folder (TMPDIR) must allow "
        "programs, "
        "and have no space or colon in its path");
  }
  agent_base_ = std::strtoull(maps.c_str() + (maps.rfind('\n', name) + 1), nullptr, 16);
  mailbox_ = agent_address("lockstep_mailbox");
  own_breakpoints_ = {agent_address("lockstep_served"),
                      agent_address("lockstep_asked_for_debugger")};
  LOCKSTEP_TRY(set_breakpoints({}));
  LOCKSTEP_TRY(write_mailbox(0, AgentMailbox{plan_.seed, plan_.has_virtual_clock,
                                             plan_.ticks_when_idle, plan_.tick_length}));
  begin_detour();
  while (detour_) {
    LOCKSTEP_ASSIGN(const Stop served, NativeDebuggee::resume());
    take_own_stop(served);
  }
  return absl::OkStatus();
}

absl::Status WineDebuggee::perform(const Work& work) {
  absl::Status status = NativeDebuggee::perform(work);
  if (!is_runtime_failure(status)) return status;
  if (has_asked_for_debugger_ && ticks_ == 0) {
    return at_place(
        "blocked: the program asked whether it has a debugger, which Lockstep is and does not hide",
        status);
  }
  if (message_of(status).find("timed out") == std::string::npos) return status;
  return runtime_failure(
      cat(message_of(status), "\nA program reaches no tick in an open menu, ",
          plan_.ticks_when_idle
              ? "or if its first thread never runs out of messages; then give it a \"tick\""
              : "in a dialog, or while it waits for input"));
}

absl::StatusOr<std::uint64_t> WineDebuggee::read_register(const std::string& name) {
  return name == kIdle ? agent_address("lockstep_idle") : NativeDebuggee::read_register(name);
}

absl::Status WineDebuggee::write_register(const std::string& name, const NumberType& type,
                                          WideInteger number) {
  if (name != kMenu) return NativeDebuggee::write_register(name, type, number);
  return write_mailbox(offsetof(AgentMailbox, menu_command), static_cast<unsigned>(number));
}

absl::Status WineDebuggee::set_breakpoints(std::span<const std::uint64_t> addresses) {
  std::vector<std::uint64_t> in_code = own_breakpoints_;
  if (has_hardware_breakpoints_) {
    LOCKSTEP_TRY(NativeDebuggee::set_breakpoints(addresses));
  } else {
    in_code.insert(in_code.end(), addresses.begin(), addresses.end());
  }
  std::ranges::sort(in_code);
  return tracer().set_breakpoints(in_code);
}

void WineDebuggee::begin_detour() {
  user_regs_struct& registers = tracer().thread().change_registers();
  detour_ = {tracer().thread().id(), registers};
  registers.rip = agent_address("lockstep_serve");
  registers.rsp = (registers.rsp - kSpareStackBytes) / 16 * 16 - tracer().word_size();
}

bool WineDebuggee::take_own_stop(const Stop& stop) {
  if (stop.kind != Stop::Kind::breakpoint) return false;
  if (stop.address == own_breakpoints_[1]) return has_asked_for_debugger_ = true;
  if (!detour_ || tracer().thread().id() != detour_->thread) return false;
  // Back in its place, the thread meets the breakpoint that it had already stopped at.
  if (detour_->is_served) {
    const bool is_same = stop.address == detour_->registers.rip;
    detour_.reset();
    return is_same;
  }
  // What the agent calls is no call of the program's.
  if (stop.address != own_breakpoints_[0]) return true;
  tracer().thread().change_registers() = detour_->registers;
  detour_->is_served = true;
  if (!tracer().memory().breakpoints().contains(detour_->registers.rip)) detour_.reset();
  return true;
}

absl::StatusOr<Stop> WineDebuggee::resume() {
  // An idle program is in the agent already.
  if (std::exchange(has_news_, false) && !plan_.ticks_when_idle) {
    if (detour_)
      return runtime_failure(
          "several threads pass the tick at once; choose an address that only one passes");
    begin_detour();
  }
  while (true) {
    LOCKSTEP_ASSIGN(const Stop stop, NativeDebuggee::resume());
    if (!take_own_stop(stop)) return stop;
  }
}

absl::Status WineDebuggee::hold_input(const target::Input& input) {
  AgentInput wanted{.buttons = input.buttons,
                    .has_place = wanted_.has_place != 0 || input.x || input.y,
                    .x = input.x.value_or(wanted_.x),
                    .y = input.y.value_or(wanted_.y)};
  for (std::size_t key = 0; key < all_keys().size() && input.keys.any(); ++key) {
    if (input.keys[key]) wanted.keys[key] = windows_key(key);
  }
  LOCKSTEP_TRY(write_mailbox(offsetof(AgentMailbox, ticks), ++ticks_));
  if (std::memcmp(&wanted, &wanted_, sizeof wanted) == 0) return absl::OkStatus();
  has_news_ = true;
  return write_mailbox(offsetof(AgentMailbox, wanted), wanted_ = wanted);
}

std::optional<std::uint64_t> WineDebuggee::loader_notification() const {
  return agent_address("lockstep_modules_changed");
}

absl::StatusOr<std::map<std::string, std::uint64_t>> WineDebuggee::loaded_files() {
  std::array<AgentModule, kAgentModules> modules{};
  LOCKSTEP_TRY(read_mailbox(offsetof(AgentMailbox, modules), modules));
  std::map<std::string, std::uint64_t> files;
  for (const AgentModule& module : modules) {
    if (module.name[0] == 0) break;
    files.emplace(std::string(module.name, ::strnlen(module.name, sizeof module.name)),
                  module.base);
  }
  return files;
}

// All forks share Wine's server, which knows the keys and the mouse of the one that ran last.
absl::Status WineDebuggee::become(CopyId copy) {
  unsigned has_yet_to_run = 0;
  AgentInput in_server{};
  LOCKSTEP_TRY(read_mailbox(offsetof(AgentMailbox, is_copy), has_yet_to_run));
  LOCKSTEP_TRY(read_mailbox(
      has_yet_to_run != 0 ? offsetof(AgentMailbox, sent_by_other) : offsetof(AgentMailbox, sent),
      in_server));
  LOCKSTEP_TRY(NativeDebuggee::become(copy));
  add_caveat(
      {Caveat::Kind::assumed,
       "a restore leaves windows, queued messages and the registry as they are, in Wine's server"});
  has_news_ = true;
  LOCKSTEP_TRY(write_mailbox(offsetof(AgentMailbox, sent_by_other), in_server));
  LOCKSTEP_TRY(write_mailbox(offsetof(AgentMailbox, is_copy), 1U));
  LOCKSTEP_TRY(read_mailbox(offsetof(AgentMailbox, ticks), ticks_));
  return read_mailbox(offsetof(AgentMailbox, wanted), wanted_);
}

}  // namespace lockstep::wine
