#include "oracle/libretro/memory/core_memory.h"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <map>

#include "base/cat.h"
#include "base/text.h"
#include "oracle/memory/address.h"
#include "oracle/memory/bank.h"

namespace lockstep {
namespace {

// Takes out the bits of `mask`, and closes the gaps.
std::uint64_t without_bits(std::uint64_t number, std::uint64_t mask) {
  while (mask != 0) {
    const std::uint64_t below = std::bit_floor(mask) - 1;
    number = (number >> 1 & ~below) | (number & below);
    mask &= below;
  }
  return number;
}

bool claims(const BusLayout::Region& region, std::uint64_t address) {
  if (region.select == 0) return address - region.start < region.bytes.size();
  return ((address ^ region.start) & region.select) == 0 && address >= region.start &&
         address <= UINT32_MAX;
}

std::uint8_t* byte_in(const BusLayout::Region& region, std::uint64_t address) {
  std::uint64_t offset = without_bits(address - region.start, region.disconnect);
  while (offset >= region.bytes.size()) offset -= std::bit_floor(offset);  // A mirror.
  return &region.bytes[offset];
}

std::uint64_t bank_count(const BusLayout::Window& window, BusLayout::Bytes bytes) {
  return std::max<std::uint64_t>(bytes.size() / window.size, 1);
}

bool is_switched(const BusLayout::Window& window, BusLayout::Bytes bytes) {
  return bank_count(window, bytes) > window.lowest_bank + 1;
}

// Where the selected bank is not known, a byte can still be read while all banks agree on it.
std::uint8_t* byte_in(const BusLayout::Window& window, std::uint64_t address,
                      std::optional<std::uint64_t> bank, bool for_writing) {
  const BusLayout::Bytes bytes = window.bytes();
  const std::uint64_t offset = address - window.start;
  const auto in_bank = [&](std::uint64_t number) {
    const std::uint64_t at = std::max(number, window.lowest_bank) * window.size + offset;
    return at < bytes.size() ? &bytes[at] : nullptr;
  };
  if (for_writing && window.is_constant) return nullptr;
  if (bank || !is_switched(window, bytes)) return in_bank(bank.value_or(0));
  if (const auto selected = window.selected ? window.selected() : std::nullopt) {
    return in_bank(*selected % bank_count(window, bytes));
  }
  for (std::uint64_t other = 1; other < bank_count(window, bytes); ++other) {
    if (for_writing || *in_bank(other) != *in_bank(0)) return nullptr;
  }
  return in_bank(0);
}

const BusLayout::Window* window_among(const std::vector<BusLayout::Window>& windows,
                                      std::uint64_t address) {
  for (const BusLayout::Window& window : windows) {
    if (address - window.start < window.size) return &window;
  }
  return nullptr;
}

std::uint64_t digest_of(const std::vector<BusLayout::Region>& regions) {
  std::uint64_t digest = 0;
  for (const BusLayout::Region& region : regions) {
    digest = XXH3_64bits_withSeed(region.bytes.data(), region.bytes.size(), digest);
  }
  return digest;
}

}  // namespace

void CoreMemory::set_layout(BusLayout layout) {
  layout_ = std::move(layout);
  swap_ = std::endian::native == std::endian::little ? layout_.word_size - 1 : 0;
  // A core's own map of a window is of one bank for good, or of all of them in a row.
  std::erase_if(layout_.maps, [&](const Region& map) {
    return !map.bytes.empty() && window_at(map.start) != nullptr;
  });
}

const CoreMemory::Window* CoreMemory::window_at(std::uint64_t address) const {
  return window_among(layout_.windows, address);
}

std::uint8_t* CoreMemory::locate_in_maps(std::uint64_t address, bool for_writing) const {
  const Region* constant = nullptr;
  for (const Region& map : layout_.maps) {
    if (!map.space.empty() || !claims(map, address)) continue;
    if (map.bytes.empty()) break;
    if (!map.is_constant) return byte_in(map, address);
    if (constant == nullptr) constant = &map;
  }
  if (claims(layout_.plain_ram, address)) return byte_in(layout_.plain_ram, address);
  return constant == nullptr || for_writing ? nullptr : byte_in(*constant, address);
}

std::uint8_t* CoreMemory::locate(std::uint64_t address, bool for_writing) const {
  const auto [bank, offset] = split_bank(address);
  if (const Window* own = window_among(layout_.own_windows, offset)) {
    return byte_in(*own, offset ^ swap_, bank, for_writing);
  }
  const BankedAddress folded = split_bank(layout_.fold(address));
  if (const Window* window = window_at(folded.offset)) {
    return byte_in(*window, folded.offset ^ swap_, folded.bank, for_writing);
  }
  if (folded.bank.value_or(0) != 0) return nullptr;
  std::uint8_t* byte = locate_in_maps(folded.offset ^ swap_, for_writing);
  return byte != nullptr ? byte : locate_in_maps(address ^ swap_, for_writing);
}

absl::Status CoreMemory::read(std::uint64_t address, std::span<std::uint8_t> bytes) {
  for (std::uint8_t& byte : bytes) {
    const std::uint8_t* source = locate(address, false);
    if (source == nullptr) return missing(address);
    byte = *source;
    ++address;
  }
  return absl::OkStatus();
}

absl::Status CoreMemory::write(std::uint64_t address, std::span<const std::uint8_t> bytes) {
  ++writes_;
  bool is_state_changed = false;
  for (const std::uint8_t byte : bytes) {
    std::uint8_t* target = locate(address, true);
    if (target == nullptr) return missing(address);
    // The state that is put back would undo a write to the core's own memory, or miss it.
    if (is_state_changed && !state_.holds(target)) LOCKSTEP_TRY(state_.put_back());
    *target = byte;
    is_state_changed = state_.holds(target);
    if (!is_state_changed) state_.forget();
    ++address;
  }
  return is_state_changed ? state_.put_back() : absl::OkStatus();
}

// A region that shares memory or its start with an earlier one is a mirror, or is hidden by it.
std::vector<CoreMemory::Region> CoreMemory::distinct_ram(bool with_windows) const {
  std::vector<Region> distinct;
  const auto add = [&](const Region& region) {
    if (region.is_constant || region.bytes.empty() || !region.space.empty()) return;
    const auto repeats = [&](const Region& other) {
      const std::less<> before;
      return other.start == region.start || (!before(&region.bytes.back(), other.bytes.data()) &&
                                             !before(&other.bytes.back(), region.bytes.data()));
    };
    if (std::ranges::none_of(distinct, repeats)) distinct.push_back(region);
  };
  for (const auto* windows : {&layout_.own_windows, &layout_.windows}) {
    for (const Window& window : *windows) {
      if (!with_windows || window.is_constant) continue;
      const BusLayout::Bytes bytes = window.bytes();
      for (std::uint64_t bank = window.lowest_bank; bank * window.size < bytes.size(); ++bank) {
        const BusLayout::Bytes rest = bytes.subspan(bank * window.size);
        add({rest.first(std::min<std::uint64_t>(window.size, rest.size())),
             is_switched(window, bytes) ? in_bank(bank, window.start) : window.start});
      }
    }
  }
  std::ranges::for_each(layout_.maps, add);
  add(layout_.plain_ram);
  std::ranges::sort(distinct, {}, &Region::start);
  return distinct;
}

absl::Status CoreMemory::missing(std::uint64_t address) const {
  const BankedAddress folded = split_bank(layout_.fold(address));
  const Window* window = window_at(folded.offset);
  if (window != nullptr && !folded.bank && is_switched(*window, window->bytes())) {
    return runtime_failure(
        cat(address_text(address), " is in one of ", bank_count(*window, window->bytes()),
            " banks, and the core does not tell which is selected; name one, as in \"",
            address_text(in_bank(1, folded.offset)), "\""));
  }
  std::vector<std::string> ranges;
  for (const Region& region : distinct_ram(true)) {
    ranges.push_back(
        cat(address_text(region.start), "-", address_text(region.start + region.bytes.size() - 1)));
  }
  std::string text = cat(message_of(no_memory_at(address)), "; the core shows ",
                         ranges.empty() ? "no RAM, but \"memory\" can map a part of its save state"
                                        : "RAM at " + join(ranges, ", "));
  std::vector<std::string> spaces;
  for (const Region& map : layout_.maps) {
    if (!map.space.empty() && std::ranges::count(spaces, map.space) == 0)
      spaces.push_back(map.space);
  }
  if (!spaces.empty()) text += cat("; \"memory\" can map its spaces ", join(spaces, ", "));
  return runtime_failure(printable(text));
}

std::string CoreMemory::dump() const {
  std::map<std::string, std::string> regions;
  for (const Region& region : distinct_ram(true)) {
    std::string bytes(region.bytes.size() & ~swap_, '\0');
    for (std::size_t at = 0; at < bytes.size(); ++at) {
      bytes[at] = static_cast<char>(region.bytes[at ^ swap_]);
    }
    regions[address_text(region.start)] = to_hex(bytes);
  }
  std::string json;
  for (const auto& [address, hex] : regions) json += cat(",\"", address, "\":\"", hex, "\"");
  return json.empty() ? "{}" : cat("{", std::string_view(json).substr(1), "}");
}

std::uint64_t CoreMemory::digest(std::uint64_t first, std::uint64_t end) const {
  std::vector<Region> regions = distinct_ram(true);
  std::erase_if(regions, [&](const Region& ram) { return ram.start >= first && ram.start < end; });
  return digest_of(regions);
}

std::uint64_t CoreMemory::digest_of_shown() const { return digest_of(distinct_ram(false)); }

}  // namespace lockstep
