#include "oracle/libretro/core_memory.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <map>

#include "base/cat.h"
#include "base/text.h"
#include "oracle/memory/address.h"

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

std::uint8_t* byte_in(const CoreMemory::Region& region, std::uint64_t address) {
  const std::size_t size = region.bytes.size();
  const bool is_inside = region.select == 0 ? address - region.start < size
                                            : ((address ^ region.start) & region.select) == 0 &&
                                                  address >= region.start && address <= UINT32_MAX;
  if (!is_inside) return nullptr;
  std::uint64_t offset = without_bits(address - region.start, region.disconnect);
  while (offset >= size) offset -= std::bit_floor(offset);  // A mirror.
  return &region.bytes[offset];
}

}  // namespace

void CoreMemory::set_maps(std::vector<Region> maps) {
  maps_ = std::move(maps);
  arrange();
}

void CoreMemory::set_plain_ram(std::vector<Region> ram, bool swaps_bytes) {
  plain_ram_ = std::move(ram);
  swaps_bytes_ = swaps_bytes && std::endian::native == std::endian::little;
  arrange();
}

void CoreMemory::arrange() {
  by_priority_ = maps_;
  by_priority_.insert(by_priority_.end(), plain_ram_.begin(), plain_ram_.end());
  std::erase_if(by_priority_, [](const Region& region) {
    return region.bytes.data() == nullptr || region.bytes.empty();
  });
  std::stable_partition(by_priority_.begin(), by_priority_.end(),
                        [](const Region& region) { return !region.is_constant; });
}

std::uint8_t* CoreMemory::locate(std::uint64_t address, bool for_writing) const {
  for (const Region& region : by_priority_) {
    if (for_writing && region.is_constant) break;
    if (std::uint8_t* byte = byte_in(region, swaps_bytes_ ? address ^ 1 : address)) return byte;
  }
  return nullptr;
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
  for (const std::uint8_t byte : bytes) {
    std::uint8_t* target = locate(address, true);
    if (target == nullptr) return missing(address);
    *target = byte;
    ++address;
  }
  return absl::OkStatus();
}

// A region that shares memory or its start with an earlier one is a mirror, or is hidden by it.
std::vector<CoreMemory::Region> CoreMemory::distinct_ram() const {
  std::vector<Region> distinct;
  for (const Region& region : by_priority_) {
    const auto repeats = [&](const Region& other) {
      const std::less<> before;
      return other.start == region.start || (!before(&region.bytes.back(), other.bytes.data()) &&
                                             !before(&other.bytes.back(), region.bytes.data()));
    };
    if (region.is_constant || std::any_of(distinct.begin(), distinct.end(), repeats)) continue;
    distinct.push_back(region);
  }
  std::sort(distinct.begin(), distinct.end(),
            [](const Region& a, const Region& b) { return a.start < b.start; });
  return distinct;
}

absl::Status CoreMemory::missing(std::uint64_t address) const {
  std::vector<std::string> ranges;
  for (const Region& region : distinct_ram()) {
    ranges.push_back(
        cat(address_text(region.start), "-", address_text(region.start + region.bytes.size() - 1)));
  }
  return runtime_failure(cat(message_of(no_memory_at(address)), "; the core shows ",
                             ranges.empty() ? "no RAM" : "RAM at " + join(ranges, ", ")));
}

std::string CoreMemory::dump() const {
  std::map<std::string, std::string> regions;
  for (const Region& region : distinct_ram()) {
    std::string bytes(region.bytes.begin(), region.bytes.end());
    for (std::size_t at = 0; swaps_bytes_ && at + 1 < bytes.size(); at += 2) {
      std::swap(bytes[at], bytes[at + 1]);
    }
    regions[address_text(region.start)] = to_hex(bytes);
  }
  std::string json;
  for (const auto& [address, hex] : regions) json += cat(",\"", address, "\":\"", hex, "\"");
  return json.empty() ? "{}" : cat("{", std::string_view(json).substr(1), "}");
}

}  // namespace lockstep
