#pragma once

#include <bit>
#include <cstdint>
#include <span>

namespace lockstep {

/// Calls `take` with the number of each set bit, in rising order. Word 0 holds bits 0 to 63.
void for_each_bit(std::span<const std::uint64_t> words, const auto& take) {
  for (std::uint32_t word = 0; word < words.size(); ++word) {
    for (std::uint64_t bits = words[word]; bits != 0; bits &= bits - 1) {
      take(word * 64 + static_cast<std::uint32_t>(std::countr_zero(bits)));
    }
  }
}

}  // namespace lockstep
