#pragma once

#include <cstdint>
#include <optional>

namespace lockstep {

/// Where several banks take turns at the same addresses, one number names a byte of a given bank.
/// It has this bit, the bank in the 16 bits below it, and the address in the low 32.
inline constexpr std::uint64_t kBankedBit = std::uint64_t{1} << 48;

struct BankedAddress {
  std::optional<std::uint64_t> bank;
  std::uint64_t offset = 0;
};

[[nodiscard]] constexpr std::uint64_t in_bank(std::uint64_t bank, std::uint64_t offset) {
  return kBankedBit + (bank << 32) + offset;
}

[[nodiscard]] constexpr BankedAddress split_bank(std::uint64_t address) {
  if (address / kBankedBit != 1) return {std::nullopt, address};
  return {address >> 32 & 0xFFFF, address & UINT32_MAX};
}

}  // namespace lockstep
