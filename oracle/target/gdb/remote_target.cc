#include "oracle/target/gdb/remote_target.h"

#include <algorithm>
#include <array>

#include "base/cat.h"
#include "base/text.h"
#include "oracle/memory/address.h"

namespace lockstep::gdb {
namespace {

constexpr std::uint64_t kTrapSignal = 5;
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

// The protocol numbers signals in its own way, and a user knows them by Linux's numbers.
std::string signal_name(std::uint64_t signal) {
  static constexpr std::array<std::pair<int, std::string_view>, 32> kLinux = {{
      {1, "HUP"},   {2, "INT"},     {3, "QUIT"},  {4, "ILL"},    {5, "TRAP"},  {6, "ABRT"},
      {0, "EMT"},   {8, "FPE"},     {9, "KILL"},  {7, "BUS"},    {11, "SEGV"}, {31, "SYS"},
      {13, "PIPE"}, {14, "ALRM"},   {15, "TERM"}, {23, "URG"},   {19, "STOP"}, {20, "TSTP"},
      {18, "CONT"}, {17, "CHLD"},   {21, "TTIN"}, {22, "TTOU"},  {29, "IO"},   {24, "XCPU"},
      {25, "XFSZ"}, {26, "VTALRM"}, {27, "PROF"}, {28, "WINCH"}, {0, "LOST"},  {10, "USR1"},
      {12, "USR2"}, {30, "PWR"},
  }};
  if (signal == 0 || signal > kLinux.size()) return cat("the signal that GDB numbers ", signal);
  const auto [number, name] = kLinux[signal - 1];
  return number == 0 ? cat("SIG", name) : cat("signal ", number, " (SIG", name, ")");
}

absl::Status unexpected_end(std::string_view reply) {
  const auto number = reply.empty() ? std::nullopt : parse_hex_number(reply.substr(1, 2));
  if (number && reply[0] == 'W') {
    return runtime_failure(cat("the program exited with status ", *number));
  }
  if (number && reply[0] == 'X') {
    return runtime_failure(cat("the program was ended by ", signal_name(*number)));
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
  LOCKSTEP_ASSIGN(features_,
                  link_.ask("qSupported:swbreak+;hwbreak+;exec-events+;xmlRegisters=i386"));
  // An emulator that was running reports that the connection has stopped it.
  while (stop_signal(features_)) {
    LOCKSTEP_ASSIGN(features_, link_.receive());
  }
  if (const auto size = parse_hex_number(item_after(features_, "PacketSize=").value_or(""))) {
    transfer_size_ = std::clamp<std::uint64_t>(*size / 2, 48, kMaxTransferBytes) - 32;
    link_.set_window(std::min<std::uint64_t>(*size, kMaxTransferBytes));
  }
  if (item_after(features_, "QStartNoAckMode") == "+") {
    LOCKSTEP_ASSIGN(const std::string& reply, link_.ask("QStartNoAckMode"));
    if (reply == "OK") link_.stop_acknowledging();
  }
  LOCKSTEP_ASSIGN(const std::string& actions, link_.ask("vCont?"));
  has_vcont_ = item_after(actions, "s") && item_after(actions, "C");
  LOCKSTEP_ASSIGN(const std::string& state, link_.ask("?"));
  return stop_signal(state) ? absl::OkStatus() : unexpected_end(state);
}

bool RemoteTarget::offers(const std::string& object) const {
  return item_after(features_, cat("qXfer:", object, ":read")) == "+";
}

std::string RemoteTarget::breakpoint_request(bool insert, std::uint64_t address) const {
  return cat(insert ? "Z" : "z", style_.hardware ? "1," : "0,", hex_number(address), ",",
             hex_number(style_.kind));
}

void RemoteTarget::post_breakpoint(bool insert, std::uint64_t address) {
  link_.post(breakpoint_request(insert, address),
             cat(insert ? "set" : "remove", " a breakpoint at ", address_text(address)));
}

// Some stubs, such as winedbg, have only hardware breakpoints.
absl::Status RemoteTarget::choose_breakpoint_type(std::uint64_t address) {
  has_chosen_type_ = true;
  LOCKSTEP_ASSIGN(const std::string reply, link_.ask(breakpoint_request(true, address)));
  if (reply == "OK") return absl::OkStatus();
  style_.hardware = true;
  post_breakpoint(true, address);
  return absl::OkStatus();
}

absl::Status RemoteTarget::set_breakpoints(std::span<const std::uint64_t> addresses) {
  for (const std::uint64_t address : breakpoints_) {
    if (std::ranges::count(addresses, address) > 0) continue;
    // It fails, and need not succeed, if its library has been unloaded.
    LOCKSTEP_TRY(link_.ask(breakpoint_request(false, address)).status());
  }
  for (const std::uint64_t address : addresses) {
    if (std::ranges::count(breakpoints_, address) > 0) continue;
    if (has_chosen_type_) {
      post_breakpoint(true, address);
    } else {
      LOCKSTEP_TRY(choose_breakpoint_type(address));
    }
  }
  breakpoints_.assign(addresses.begin(), addresses.end());
  return absl::OkStatus();
}

absl::StatusOr<RemoteTarget::Stop> RemoteTarget::await_stop(const std::string& request) {
  LOCKSTEP_ASSIGN(std::string && reply, link_.ask(request));
  while (is_console_output(reply)) {
    LOCKSTEP_ASSIGN(reply, link_.receive());
  }
  const std::optional<std::uint64_t> signal = stop_signal(reply);
  if (!signal) return unexpected_end(reply);
  const std::string details = reply.substr(std::min<std::size_t>(3, reply.size()));
  return Stop{*signal, item_after(details, "thread:").value_or(""), details};
}

std::optional<std::string> RemoteTarget::expedited(std::uint64_t number) const {
  return item_after(last_.details, cat(absl::Hex(number, absl::kZeroPad2), ":"));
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
absl::Status RemoteTarget::step_over(std::span<const std::uint64_t> blocking) {
  for (const std::uint64_t address : blocking) post_breakpoint(false, address);
  const std::string step = !has_vcont_            ? "s"
                           : last_.thread.empty() ? "vCont;s"
                                                  : "vCont;s:" + last_.thread;
  while (true) {
    LOCKSTEP_ASSIGN(Stop stop, await_stop(step));
    if (stop.signal == kTrapSignal) break;
    if (std::ranges::find(held_, stop.signal, &Stop::signal) == held_.end()) {
      held_.push_back(std::move(stop));
    } else if (is_fault(stop.signal)) {
      return runtime_failure(cat("the program faults with ", signal_name(stop.signal)));
    }
  }
  for (const std::uint64_t address : blocking) post_breakpoint(true, address);
  return absl::OkStatus();
}

absl::StatusOr<RemoteTarget::Event> RemoteTarget::resume(std::span<const std::uint64_t> blocking) {
  if (!blocking.empty()) LOCKSTEP_TRY(step_over(blocking));
  while (true) {
    std::optional<Stop> signal;
    if (!held_.empty()) {
      signal = std::move(held_.back());
      held_.pop_back();
    }
    LOCKSTEP_ASSIGN(last_, await_stop(continuation(signal)));
    if (item_after(last_.details, "exec:")) {
      breakpoints_.clear();
      return Event::exec;
    }
    if (item_after(last_.details, "watch:")) return Event::write;
    if (last_.signal == kTrapSignal) return Event::trap;
    held_.push_back(last_);
  }
}

bool RemoteTarget::trap_is_a_signal() const {
  return item_after(features_, style_.hardware ? "hwbreak" : "swbreak") == "+" &&
         !item_after(last_.details, "swbreak:") && !item_after(last_.details, "hwbreak:");
}

absl::Status RemoteTarget::watch(bool insert, std::uint64_t address, std::uint64_t size) {
  LOCKSTEP_ASSIGN(
      const std::string reply,
      link_.ask(cat(insert ? "Z2," : "z2,", hex_number(address), ",", hex_number(size))));
  return reply == "OK" ? absl::OkStatus()
                       : bad_input("the stub cannot watch " + address_text(address));
}

absl::StatusOr<std::string> RemoteTarget::read_process_file(const std::string& name) {
  const std::string path = cat("/proc/", parse_hex_number(last_.thread).value_or(0), "/", name);
  LOCKSTEP_ASSIGN(const std::string opened, link_.ask(cat("vFile:open:", to_hex(path), ",0,0")));
  std::string data;
  if (!opened.starts_with('F') || !parse_hex_number(opened.substr(1))) return data;
  for (std::size_t size = SIZE_MAX; size != data.size() && data.size() < kMaxObjectBytes;) {
    size = data.size();
    LOCKSTEP_ASSIGN(const std::string reply,
                    link_.ask(cat("vFile:pread:", opened.substr(1), ",", hex_number(transfer_size_),
                                  ",", hex_number(size))));
    if (const std::size_t mark = reply.find(';'); mark != std::string::npos)
      append_unescaped(std::string_view(reply).substr(mark + 1), data);
  }
  LOCKSTEP_TRY(link_.ask("vFile:close:" + opened.substr(1)).status());
  return data;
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

void RemoteTarget::leave(bool kill) {
  if (kill) return link_.send("k").IgnoreError();
  set_breakpoints({}).IgnoreError();
  link_.ask("D").IgnoreError();
}

}  // namespace lockstep::gdb
