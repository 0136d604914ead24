#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "base/bits.h"

namespace lockstep::seek {

/// Some of the places where progress has been made, each by its number among them.
class GainSet {
 public:
  static constexpr std::uint32_t kCapacity = 256;

  /// Numbers beyond the capacity are in no set.
  void set(std::uint32_t gain, bool is_in = true) {
    if (gain >= kCapacity) return;
    const std::uint64_t bit = std::uint64_t{1} << gain % 64;
    words_[gain / 64] = is_in ? words_[gain / 64] | bit : words_[gain / 64] & ~bit;
  }
  [[nodiscard]] bool has(std::uint32_t gain) const {
    return gain < kCapacity && (words_[gain / 64] >> gain % 64 & 1) != 0;
  }
  [[nodiscard]] bool empty() const { return *this == GainSet(); }
  [[nodiscard]] std::uint32_t size() const {
    std::uint32_t count = 0;
    for (const std::uint64_t word : words_) count += word == 0 ? 0 : std::popcount(word);
    return count;
  }
  void for_each(const auto& take) const { for_each_bit(words_, take); }

  GainSet& operator|=(const GainSet& other) {
    for (std::size_t at = 0; at < words_.size(); ++at) words_[at] |= other.words_[at];
    return *this;
  }
  friend GainSet operator-(GainSet one, const GainSet& other) {
    for (std::size_t at = 0; at < one.words_.size(); ++at) one.words_[at] &= ~other.words_[at];
    return one;
  }
  bool operator==(const GainSet&) const = default;

  void fields(auto& archive) {
    for (std::uint64_t& word : words_) archive(word);
  }

 private:
  std::array<std::uint64_t, kCapacity / 64> words_{};
};

}  // namespace lockstep::seek
