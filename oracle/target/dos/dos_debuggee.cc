#include "oracle/target/dos/dos_debuggee.h"

#include <algorithm>
#include <array>
#include <cstddef>

#include "absl/strings/ascii.h"
#include "base/cat.h"
#include "oracle/keys.h"
#include "oracle/libretro/screen.h"
#include "oracle/target/dos/helper_program.h"
#include "oracle/target/input_command.h"

namespace lockstep::dos {
namespace {

using target::Stop;
using target::Watchpoint;

constexpr std::size_t kDebugRegisters = 4;
constexpr std::uint64_t kPrefixSize = 0x100;
constexpr std::uint64_t kConventionalMemoryEnd = 0xA0000;

// What DOS keeps in the 16 bytes before each block of memory.
struct __attribute__((packed)) MemoryBlockHeader {
  char kind;
  std::uint16_t owner;
  std::uint16_t paragraphs;
  std::array<char, 3> unused;
  std::array<char, 8> name;
};

constexpr std::uint64_t in_mailbox(std::size_t offset) { return LOCKSTEP_DOS_MAILBOX + offset; }

}  // namespace

absl::StatusOr<std::unique_ptr<DosDebuggee>> DosDebuggee::start(
    std::unique_ptr<native::NativeDebuggee> host, const Plan& plan) {
  auto debuggee = std::make_unique<DosDebuggee>(std::move(host), plan);
  const Work work = [&] {
    LOCKSTEP_TRY(at_place("while DOSBox starts", debuggee->boot()));
    return at_place(cat("before ", plan.name, " runs"), debuggee->run_to_program());
  };
  LOCKSTEP_TRY(debuggee->perform(work));
  return debuggee;
}

absl::Status DosDebuggee::boot() {
  const Watchpoint opening{Watchpoint::Kind::write,
                           in_mailbox(offsetof(DosMailbox, signal_function)), 8};
  LOCKSTEP_TRY(host_->set_watchpoints({&opening, 1}));
  LOCKSTEP_TRY(host_->resume().status());
  std::uint64_t signal_function = 0;
  LOCKSTEP_TRY(host_->read(opening.address, raw_bytes(signal_function)));
  LOCKSTEP_TRY(host_->write(in_mailbox(offsetof(DosMailbox, ram_size)), raw_bytes(plan_.ram_size)));
  LOCKSTEP_TRY(host_->set_watchpoints({}));
  LOCKSTEP_TRY(host_->set_breakpoints({&signal_function, 1}));
  LOCKSTEP_TRY(host_->resume().status());
  return guest_.attach(plan_.has_expanded_memory);
}

// DOS enters a program with a far return, and so with a write of the code segment.
absl::Status DosDebuggee::run_to_program() {
  const Watchpoint code_segment{Watchpoint::Kind::write, guest_.mailbox().segment_bases + 4, 4};
  LOCKSTEP_TRY(host_->set_watchpoints({&code_segment, 1}));
  while (true) {
    LOCKSTEP_ASSIGN(const Stop stop, host_->resume());
    LOCKSTEP_TRY(guest_.refresh());
    if (stop.kind == Stop::Kind::breakpoint) {
      LOCKSTEP_TRY(note_ending());
      return bad_input(message_of(ended("DOS could not start it")));
    }
    LOCKSTEP_ASSIGN(const bool has_begun, is_in_program());
    if (has_begun) return absl::OkStatus();
  }
}

absl::StatusOr<bool> DosDebuggee::is_in_program() {
  LOCKSTEP_ASSIGN(const std::uint64_t code, guest_.read_register("cs_base"));
  LOCKSTEP_ASSIGN(prefix_, guest_.read_register("ds_base"));
  MemoryBlockHeader block{};
  if (code < prefix_ || code >= kConventionalMemoryEnd || prefix_ < sizeof block) return false;
  LOCKSTEP_TRY(guest_.read(prefix_ - sizeof block, raw_bytes(block)));
  const std::string_view name(block.name.data(), block.name.size());
  return block.owner == prefix_ / 16 &&
         name.substr(0, name.find('\0')) == plan_.name.substr(0, plan_.name.find('.'));
}

std::uint64_t DosDebuggee::program_base() const {
  return plan_.has_header ? prefix_ + kPrefixSize : prefix_;
}

absl::Status DosDebuggee::fetch(std::span<BatchedMemory::Block> blocks) {
  std::vector<BatchedMemory::Block> placed;
  for (BatchedMemory::Block& block : blocks) {
    LOCKSTEP_ASSIGN(const Guest::Place place, guest_.locate(block.address));
    block.readable = place.byte.has_value();
    if (place.byte) placed.push_back({*place.byte, block.bytes});
  }
  std::ranges::sort(placed, {}, &BatchedMemory::Block::address);
  LOCKSTEP_TRY(host_->fetch(placed));
  if (std::ranges::all_of(placed, &BatchedMemory::Block::readable)) return absl::OkStatus();
  return runtime_failure("DOSBox has gone");
}

absl::StatusOr<std::uint64_t> DosDebuggee::read_register(const std::string& name) {
  if (name == kPrefix) return prefix_;
  if (name == "pc") return guest_.instruction();
  if (name == kExitStatus) return ending_ ? ending_->status : 0;
  return guest_.read_register(name);
}

absl::Status DosDebuggee::set_breakpoints(std::span<const std::uint64_t> addresses) {
  std::vector<Breakpoint> kept;
  for (const std::uint64_t address : addresses) {
    if (address == kEnd || address == kTimer) continue;
    const auto old = std::ranges::find(breakpoints_, address, &Breakpoint::address);
    kept.push_back(old != breakpoints_.end() ? *old : Breakpoint{address});
  }
  breakpoints_ = std::move(kept);
  std::uint32_t rate = std::ranges::count(addresses, kTimer) > 0 ? plan_.tick_rate : 0;
  return host_->write(in_mailbox(offsetof(DosMailbox, tick_rate)), raw_bytes(rate));
}

absl::Status DosDebuggee::set_watchpoints(std::span<const Watchpoint> watchpoints) {
  watchpoints_.assign(watchpoints.begin(), watchpoints.end());
  return arm();
}

// Until code above the first megabyte has run, an extender may yet map it. So the page directory's
// register is watched, and in the place of a page that is not there, its entry.
absl::Status DosDebuggee::arm() {
  std::vector<Watchpoint> wanted;
  const auto add = [&](const Watchpoint& watchpoint) {
    if (std::ranges::count(wanted, watchpoint) == 0) wanted.push_back(watchpoint);
  };
  for (Breakpoint& breakpoint : breakpoints_) {
    if (!breakpoint.is_settled) {
      LOCKSTEP_ASSIGN(const Guest::Place place, guest_.locate(breakpoint.address));
      breakpoint.place = place.byte;
      if (breakpoint.address >= Guest::kRealModeEnd) {
        add({Watchpoint::Kind::write, guest_.mailbox().cr3, 4});
      } else if (!place.byte && !place.missing_entry) {
        return bad_input(message_of(no_memory_at(breakpoint.address)) + " to stop at");
      }
      if (place.missing_entry) add({Watchpoint::Kind::write, *place.missing_entry});
    }
    if (breakpoint.place) add({Watchpoint::Kind::access, *breakpoint.place});
  }
  watched_at_.clear();
  for (const Watchpoint& watchpoint : watchpoints_) {
    LOCKSTEP_ASSIGN(const Guest::Place place, guest_.locate(watchpoint.address));
    if (!place.byte) return no_memory_at(watchpoint.address);
    watched_at_[*place.byte] = watchpoint.address;
    add({watchpoint.kind, *place.byte, watchpoint.size});
  }
  if (wanted.size() <= kDebugRegisters) return host_->set_watchpoints(wanted);
  return bad_input(cat("dos: can stop at ", kDebugRegisters, " addresses at once, or at one fewer ",
                       "while one above the first megabyte has not been reached; this needs ",
                       wanted.size()));
}

absl::StatusOr<Stop> DosDebuggee::resume() {
  if (ending_) return ended(cat("the program ended with exit status ", ending_->status));
  while (true) {
    LOCKSTEP_TRY(arm());
    LOCKSTEP_ASSIGN(const Stop stop, host_->resume());
    LOCKSTEP_TRY(guest_.refresh());
    if (stop.kind == Stop::Kind::breakpoint) {
      std::uint32_t is_tick = 0;
      LOCKSTEP_TRY(host_->read(in_mailbox(offsetof(DosMailbox, is_tick)), raw_bytes(is_tick)));
      if (is_tick != 0) return Stop{Stop::Kind::breakpoint, kTimer};
      LOCKSTEP_TRY(note_ending());
      return Stop{Stop::Kind::breakpoint, kEnd};
    }
    LOCKSTEP_ASSIGN(const std::uint64_t instruction, guest_.instruction());
    for (Breakpoint& breakpoint : breakpoints_) {
      if (breakpoint.place != stop.address || breakpoint.address != instruction) continue;
      breakpoint.is_settled = true;
      return Stop{Stop::Kind::breakpoint, instruction};
    }
    const auto watched = watched_at_.find(stop.address);
    if (watched != watched_at_.end()) return Stop{Stop::Kind::watchpoint, watched->second};
  }
}

absl::Status DosDebuggee::note_ending() {
  LOCKSTEP_ASSIGN(const std::uint64_t status, guest_.read_register("bl"));
  LOCKSTEP_ASSIGN(const std::uint64_t helper, guest_.read_register("ds_base"));
  std::array<std::array<std::uint16_t, kScreenColumns>, kScreenRows> cells{};
  LOCKSTEP_TRY(guest_.read(helper + kHelperScreen, raw_bytes(cells)));
  ending_ = {status, ""};
  for (const auto& row : cells) {
    std::string line;
    for (const std::uint16_t cell : row) {
      const auto character = static_cast<unsigned char>(cell);
      line += absl::ascii_isprint(character) ? static_cast<char>(character) : ' ';
    }
    absl::StripTrailingAsciiWhitespace(&line);
    if (!line.empty()) ending_->screen += "\n" + line;
  }
  return absl::OkStatus();
}

absl::Status DosDebuggee::ended(std::string_view how) const {
  const std::string screen = ending_ ? ending_->screen : "";
  return runtime_failure(cat(how, screen.empty() ? "" : "; the screen shows:", screen));
}

absl::Status DosDebuggee::hold_input(const target::Input& input) {
  DosInput wanted{.buttons = input.buttons,
                  .has_x = static_cast<std::uint8_t>(input.x.has_value()),
                  .has_y = static_cast<std::uint8_t>(input.y.has_value()),
                  .x = input.x.value_or(0),
                  .y = input.y.value_or(0)};
  for (std::size_t number = 0; const KeyboardKey& key : all_keys()) {
    wanted.keys[key.symbol] = input.keys[number++] ? 1 : 0;
  }
  return host_->write(in_mailbox(offsetof(DosMailbox, input)), raw_bytes(wanted));
}

absl::StatusOr<std::string> DosDebuggee::screenshot() {
  DosScreen shown{};
  LOCKSTEP_TRY(host_->read(in_mailbox(offsetof(DosMailbox, screen)), raw_bytes(shown)));
  std::vector<std::uint8_t> pixels(std::size_t{shown.pitch} * shown.height);
  LOCKSTEP_TRY(host_->read(shown.pixels, pixels));
  Screen screen;
  screen.set_format(Screen::Format::xrgb8888);
  screen.show(pixels.data(), shown.width, shown.height, shown.pitch);
  return screen.png();
}

absl::Status DosDebuggee::note_file_changes() {
  const std::uint64_t before = file_changes_;
  LOCKSTEP_TRY(
      host_->read(in_mailbox(offsetof(DosMailbox, file_changes)), raw_bytes(file_changes_)));
  if (file_changes_ != before) ++drive_version_;
  return absl::OkStatus();
}

absl::StatusOr<target::Debuggee::CopyId> DosDebuggee::copy() {
  LOCKSTEP_TRY(note_file_changes());
  LOCKSTEP_ASSIGN(const CopyId copy, host_->copy());
  copies_[copy] = {drive_version_, ending_};
  return copy;
}

absl::StatusOr<bool> DosDebuggee::is_current(CopyId copy) {
  LOCKSTEP_TRY(note_file_changes());
  return copies_.at(copy).drive_version == drive_version_;
}

absl::Status DosDebuggee::become(CopyId copy) {
  LOCKSTEP_TRY(host_->become(copy));
  ending_ = copies_.at(copy).ending;
  breakpoints_.clear();
  LOCKSTEP_TRY(
      host_->read(in_mailbox(offsetof(DosMailbox, file_changes)), raw_bytes(file_changes_)));
  return guest_.refresh();
}

void DosDebuggee::discard(CopyId copy) {
  copies_.erase(copy);
  host_->discard(copy);
}

}  // namespace lockstep::dos
