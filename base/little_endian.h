#pragma once

#include <bit>
#include <concepts>

namespace lockstep {

/// Converts between this machine's byte order and little-endian, either way.
template <std::unsigned_integral Word>
[[nodiscard]] constexpr Word little_endian(Word word) {
  if constexpr (std::endian::native == std::endian::little) return word;
  Word reversed = 0;
  for (unsigned at = 0; at < sizeof word; ++at, word >>= 8)
    reversed = reversed << 8 | (word & 0xFF);
  return reversed;
}

}  // namespace lockstep
