#include "oracle/target/dos/guest.h"

#include <algorithm>
#include <array>

#include "base/cat.h"
#include "base/text.h"
#include "oracle/memory/address.h"

namespace lockstep::dos {
namespace {

constexpr std::uint64_t kPageSize = 4096;
constexpr std::string_view kSegments[] = {"es", "cs", "ss", "ds", "fs", "gs"};
constexpr std::string_view kWordRegisters[] = {"ax", "cx", "dx", "bx", "sp",
                                               "bp", "si", "di", "ip"};
constexpr std::size_t kCounterOffset = 32;

// Within DOSBox's row of registers.
struct GeneralRegister {
  std::string name;
  std::size_t offset;
  std::size_t size;
};

const std::vector<GeneralRegister>& general_registers() {
  static const std::vector<GeneralRegister> kRegisters = [] {
    std::vector<GeneralRegister> all;
    for (std::size_t offset = 0; const std::string_view name : kWordRegisters) {
      all.insert(all.end(), {{cat("e", name), offset, 4}, {std::string(name), offset, 2}});
      if (name.ends_with('x')) {
        all.insert(all.end(), {{{name[0], 'l'}, offset, 1}, {{name[0], 'h'}, offset + 1, 1}});
      }
      offset += 4;
    }
    return all;
  }();
  return kRegisters;
}

}  // namespace

std::vector<std::string> Guest::register_names() {
  std::vector<std::string> names;
  for (const GeneralRegister& general : general_registers()) names.push_back(general.name);
  for (const std::string_view segment : kSegments) {
    names.insert(names.end(), {std::string(segment), cat(segment, "_base")});
  }
  return names;
}

absl::Status Guest::attach(bool has_expanded_memory) {
  has_expanded_memory_ = has_expanded_memory;
  LOCKSTEP_TRY(host_.read(LOCKSTEP_DOS_MAILBOX, raw_bytes(mailbox_)));
  const std::array found = {mailbox_.ram, mailbox_.registers, mailbox_.segment_bases, mailbox_.cr0,
                            mailbox_.cr3};
  if (std::ranges::count(found, 0U) == 0) return absl::OkStatus();
  return bad_input("the machine within this dosbox cannot be found; dos: needs DOSBox 0.74");
}

absl::Status Guest::refresh() {
  LOCKSTEP_ASSIGN(const std::uint32_t cr0, host_number(mailbox_.cr0));
  LOCKSTEP_ASSIGN(const std::uint32_t cr3, host_number(mailbox_.cr3));
  is_paging_ = cr0 >> 31 != 0;
  page_directory_ = cr3 & ~(kPageSize - 1);
  return absl::OkStatus();
}

absl::StatusOr<std::uint32_t> Guest::host_number(std::uint64_t address, std::size_t size) {
  std::uint32_t number = 0;
  LOCKSTEP_TRY(host_.read(address, raw_bytes(number).first(size)));
  return number;
}

// The video card and the window on expanded memory have their bytes elsewhere.
std::optional<std::uint64_t> Guest::in_ram(std::uint64_t physical) const {
  const std::uint64_t block = physical >> 16;
  const bool is_elsewhere = block == 0xA || block == 0xB || (block == 0xE && has_expanded_memory_);
  if (is_elsewhere || physical >= mailbox_.ram_size) return std::nullopt;
  return mailbox_.ram + physical;
}

absl::StatusOr<Guest::Place> Guest::locate(std::uint64_t address) {
  if (address > UINT32_MAX) return Place{};
  // An extender turns paging off for each call to DOS, and the program's addresses still hold then.
  const bool is_paged = is_paging_ || (page_directory_ != 0 && address >= kRealModeEnd);
  if (!is_paged) return Place{in_ram(address)};
  std::uint64_t page = page_directory_;
  for (const std::uint64_t index : {address >> 22, address >> 12 & 0x3FF}) {
    const std::optional<std::uint64_t> entry = in_ram(page + 4 * index);
    if (!entry) return Place{};
    LOCKSTEP_ASSIGN(const std::uint32_t value, host_number(*entry));
    if ((value & 1) == 0) return Place{.missing_entry = entry};
    page = value & ~(kPageSize - 1);
  }
  return Place{in_ram(page + address % kPageSize)};
}

absl::StatusOr<std::uint64_t> Guest::require(std::uint64_t address) {
  LOCKSTEP_ASSIGN(const Place place, locate(address));
  if (place.byte) return *place.byte;
  return no_memory_at(address);
}

absl::Status Guest::read(std::uint64_t address, std::span<std::uint8_t> bytes) {
  while (!bytes.empty()) {
    const std::size_t size = std::min(bytes.size(), kPageSize - address % kPageSize);
    LOCKSTEP_ASSIGN(const std::uint64_t place, require(address));
    LOCKSTEP_TRY(host_.read(place, bytes.first(size)));
    bytes = bytes.subspan(size);
    address += size;
  }
  return absl::OkStatus();
}

absl::Status Guest::write(std::uint64_t address, std::span<const std::uint8_t> bytes) {
  while (!bytes.empty()) {
    const std::size_t size = std::min(bytes.size(), kPageSize - address % kPageSize);
    LOCKSTEP_ASSIGN(const std::uint64_t place, require(address));
    LOCKSTEP_TRY(host_.write(place, bytes.first(size)));
    bytes = bytes.subspan(size);
    address += size;
  }
  return absl::OkStatus();
}

absl::StatusOr<std::uint64_t> Guest::read_register(const std::string& name) {
  const auto general = std::ranges::find(general_registers(), name, &GeneralRegister::name);
  if (general != general_registers().end()) {
    return host_number(mailbox_.registers + general->offset, general->size);
  }
  for (std::size_t number = 0; number < std::size(kSegments); ++number) {
    if (!name.starts_with(kSegments[number])) continue;
    if (name.size() == 2)
      return host_number(mailbox_.selectors + number * mailbox_.selector_size, 2);
    if (name.substr(2) == "_base") return host_number(mailbox_.segment_bases + 4 * number);
  }
  return bad_input(cat("the guest has no register '", excerpt(name, 60), "'"));
}

absl::Status Guest::write_register(const std::string& name, const NumberType& type,
                                   WideInteger number) {
  const auto general = std::ranges::find(general_registers(), name, &GeneralRegister::name);
  if (general == general_registers().end() || general->offset == kCounterOffset) {
    return bad_input(cat("only a general register can be written under dos:, and '",
                         excerpt(name, 60), "' is none"));
  }
  if (type.width > general->size) {
    return bad_input(cat("the register '", name, "' has only ", counted(general->size, "byte")));
  }
  std::array<std::uint8_t, 4> bytes{};
  type.encode(number, std::span(bytes).first(type.width));
  return host_.write(mailbox_.registers + general->offset, std::span(bytes).first(type.width));
}

absl::StatusOr<std::uint64_t> Guest::instruction() {
  LOCKSTEP_ASSIGN(const std::uint32_t base, host_number(mailbox_.segment_bases + 4));
  LOCKSTEP_ASSIGN(const std::uint32_t offset, host_number(mailbox_.registers + kCounterOffset));
  return std::uint32_t{base + offset};
}

}  // namespace lockstep::dos
