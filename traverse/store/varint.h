#pragma once

#include <cstdint>

// LEB128 for hot loops, with no bounds: buffers have room for kMostVarintBytes more.
namespace lockstep {

inline constexpr unsigned kMostVarintBytes = 10;

[[nodiscard]] inline std::uint8_t* put_varint(std::uint64_t number, std::uint8_t* out) {
  for (; number >= 128; number >>= 7) *out++ = static_cast<std::uint8_t>(number | 128);
  *out++ = static_cast<std::uint8_t>(number);
  return out;
}

[[nodiscard]] inline std::uint64_t take_varint(const std::uint8_t*& in) {
  std::uint64_t number = *in & 127U;
  for (unsigned shift = 7; *in++ >= 128 && shift < 64; shift += 7) {
    number |= std::uint64_t{*in & 127U} << shift;
  }
  return number;
}

}  // namespace lockstep
