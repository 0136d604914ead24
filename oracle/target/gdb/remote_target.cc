#include "oracle/target/gdb/remote_target.h"

#include <algorithm>

#include "base/cat.h"
#include "base/text.h"
#include "oracle/memory/address.h"
#include "oracle/target/elf_symbols.h"

namespace lockstep::gdb {
namespace {

constexpr std::uint64_t kTrapSignal = 5;
constexpr std::uint64_t kAuxiliaryEntryPoint = 9;
constexpr std::uint64_t kMaxTransferBytes = 1 << 15;
constexpr std::size_t kMaxObjectBytes = 1 << 20;

// What follows `key` up to the next semicolon, where `key` starts an item of the list.
std::optional<std::string> item_after(std::string_view list, std::string_view key) {
  const std::string items = cat(";", list, ";");
  const std::size_t at = items.find(cat(";", key));
  if (at == std::string::npos) return std::nullopt;
  const std::size_t begin = at + 1 + key.size();
  return items.substr(begin, items.find(';', begin) - begin);
}

bool is_console_output(std::string_view reply) { return reply.starts_with('O') && reply != "OK"; }

std::optional<std::uint64_t> stop_signal(std::string_view reply) {
  if (!reply.starts_with('T') && !reply.starts_with('S')) return std::nullopt;
  return parse_hex_number(reply.substr(1, 2));
}

// SIGILL, SIGFPE, SIGBUS and SIGSEGV, by the protocol's numbers: stepping again would not help.
bool is_fault(std::uint64_t signal) {
  return signal == 4 || signal == 8 || signal == 10 || signal == 11;
}

absl::Status unexpected_end(std::string_view reply) {
  const auto number = reply.empty() ? std::nullopt : parse_hex_number(reply.substr(1, 2));
  if (number && reply[0] == 'W') {
    return runtime_failure(cat("the program exited with status ", *number));
  }
  if (number && reply[0] == 'X') {
    return runtime_failure(cat("the program was ended by signal ", *number));
  }
  return runtime_failure(cat("expected a stop reply, found '", excerpt(reply, 60), "'"));
}

void append_unescaped(std::string_view data, std::string& out) {
  for (std::size_t at = 0; at < data.size(); ++at) {
    const bool escaped = data[at] == '}' && at + 1 < data.size();
    out += escaped ? static_cast<char>(data[++at] ^ 0x20) : data[at];
  }
}

}  // namespace

absl::Status RemoteTarget::greet() {
  // Without swbreak, gdbserver leaves the program counter one byte past an x86 breakpoint.
  LOCKSTEP_ASSIGN(std::string && features,
                  link_.ask("qSupported:swbreak+;hwbreak+;xmlRegisters=i386"));
  // An emulator that was running reports that the connection has stopped it.
  while (stop_signal(features)) {
    LOCKSTEP_ASSIGN(features, link_.receive());
  }
  if (const auto size = parse_hex_number(item_after(features, "PacketSize=").value_or(""))) {
    transfer_size_ = std::clamp<std::uint64_t>(*size / 2, 48, kMaxTransferBytes) - 32;
  }
  names_breakpoints_ = item_after(features, style_.hardware ? "hwbreak" : "swbreak") == "+";
  if (item_after(features, "QStartNoAckMode") == "+") {
    LOCKSTEP_ASSIGN(const std::string& reply, link_.ask("QStartNoAckMode"));
    if (reply == "OK") link_.stop_acknowledging();
  }
  LOCKSTEP_ASSIGN(const std::string& actions, link_.ask("vCont?"));
  has_vcont_ = item_after(actions, "s") && item_after(actions, "C");
  LOCKSTEP_ASSIGN(const std::string& state, link_.ask("?"));
  return stop_signal(state) ? absl::OkStatus() : unexpected_end(state);
}

void RemoteTarget::post_breakpoints(bool insert) {
  for (const std::uint64_t address : breakpoints_) {
    link_.post(cat(insert ? "Z" : "z", style_.hardware ? "1," : "0,", hex_number(address), ",",
                   hex_number(style_.kind)),
               cat(insert ? "set" : "remove", " a breakpoint at ", address_text(address)));
  }
  if (!insert) breakpoints_.clear();
}

absl::StatusOr<RemoteTarget::Stop> RemoteTarget::resume(const std::string& request) {
  LOCKSTEP_ASSIGN(std::string && reply, link_.ask(request));
  while (is_console_output(reply)) {
    LOCKSTEP_ASSIGN(reply, link_.receive());
  }
  const std::optional<std::uint64_t> signal = stop_signal(reply);
  if (!signal) return unexpected_end(reply);
  const std::string details = reply.substr(std::min<std::size_t>(3, reply.size()));
  const bool named = item_after(details, "swbreak:") || item_after(details, "hwbreak:");
  return Stop{*signal, item_after(details, "thread:").value_or(""),
              *signal == kTrapSignal && (named || !names_breakpoints_)};
}

std::string RemoteTarget::continuation(const std::optional<Stop>& signal) const {
  if (!signal) return has_vcont_ ? "vCont;c" : "c";
  std::string action = cat("C", absl::Hex(signal->signal, absl::kZeroPad2));
  if (!has_vcont_) return action;
  return signal->thread.empty() ? cat("vCont;", action)
                                : cat("vCont;", action, ":", signal->thread, ";c");
}

// A signal that comes first keeps the step from happening. Its handler would return to the
// breakpoint and count as a tick, so the signal is held back until the step is done.
absl::Status RemoteTarget::leave_breakpoints() {
  post_breakpoints(false);
  const std::string step = !has_vcont_ ? "s" : thread_.empty() ? "vCont;s" : "vCont;s:" + thread_;
  while (true) {
    LOCKSTEP_ASSIGN(Stop stop, resume(step));
    if (stop.signal == kTrapSignal) return absl::OkStatus();
    if (std::ranges::find(held_, stop.signal, &Stop::signal) == held_.end()) {
      held_.push_back(std::move(stop));
    } else if (is_fault(stop.signal)) {
      return runtime_failure(cat("the program faults with signal ", stop.signal));
    }
  }
}

absl::Status RemoteTarget::run_to(std::span<const std::uint64_t> addresses) {
  if (!breakpoints_.empty()) LOCKSTEP_TRY(leave_breakpoints());
  breakpoints_.assign(addresses.begin(), addresses.end());
  post_breakpoints(true);
  while (true) {
    std::optional<Stop> signal;
    if (!held_.empty()) {
      signal = std::move(held_.back());
      held_.pop_back();
    }
    LOCKSTEP_ASSIGN(Stop stop, resume(continuation(signal)));
    if (stop.at_breakpoint) {
      thread_ = std::move(stop.thread);
      return absl::OkStatus();
    }
    held_.push_back(std::move(stop));
  }
}

absl::Status RemoteTarget::monitor(const std::string& command) {
  LOCKSTEP_ASSIGN(std::string && reply, link_.ask("qRcmd," + to_hex(command)));
  while (is_console_output(reply)) {
    LOCKSTEP_ASSIGN(reply, link_.receive());
  }
  if (!reply.empty() && !(reply.starts_with('E') && reply.size() == 3)) return absl::OkStatus();
  return runtime_failure(cat("the stub refused the monitor command '", printable(command), "'"));
}

absl::StatusOr<std::string> RemoteTarget::read_object(const std::string& object,
                                                      const std::string& annex) {
  std::string data;
  while (data.size() < kMaxObjectBytes) {
    LOCKSTEP_ASSIGN(const std::string& reply,
                    link_.ask(cat("qXfer:", object, ":read:", annex, ":", hex_number(data.size()),
                                  ",", hex_number(transfer_size_))));
    if (!reply.starts_with('m') && !reply.starts_with('l')) break;
    append_unescaped(std::string_view(reply).substr(1), data);
    if (reply[0] == 'l') return data;
  }
  return runtime_failure(cat("the stub does not give '", object, "' ", printable(annex)));
}

absl::StatusOr<std::uint64_t> RemoteTarget::entry_point(std::size_t word_size, bool big_endian) {
  LOCKSTEP_ASSIGN(const std::string& vector, read_object("auxv", ""));
  for (std::size_t at = 0; at + 2 * word_size <= vector.size(); at += 2 * word_size) {
    if (word_at(vector, at, word_size, big_endian) == kAuxiliaryEntryPoint) {
      return word_at(vector, at + word_size, word_size, big_endian);
    }
  }
  return runtime_failure("the stub does not say where the program was loaded");
}

void RemoteTarget::leave(bool kill) {
  if (kill) return link_.send("k").IgnoreError();
  post_breakpoints(false);
  link_.ask("D").IgnoreError();
}

}  // namespace lockstep::gdb
