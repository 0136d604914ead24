#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace lockstep {

/// a == b, for a short text on every step, where calling memcmp costs more than comparing.
[[gnu::always_inline]] inline bool is_same_text(std::string_view a, std::string_view b) {
  constexpr std::size_t kWord = sizeof(std::uint64_t);
  const std::size_t size = a.size();
  if (size != b.size()) return false;
  if (size > 32 * kWord) return std::memcmp(a.data(), b.data(), size) == 0;
  if (size > 2 * kWord) {
    using TwoWords [[gnu::vector_size(2 * kWord)]] = std::uint64_t;
    const auto difference_at = [&](std::size_t at) {
      TwoWords one;
      TwoWords other;
      std::memcpy(&one, &a[at], sizeof one);
      std::memcpy(&other, &b[at], sizeof other);
      return one ^ other;
    };
    TwoWords differing = difference_at(size - sizeof differing);
    for (std::size_t at = 0; at < size - sizeof differing; at += sizeof differing) {
      differing |= difference_at(at);
    }
    return (differing[0] | differing[1]) == 0;
  }
  if (size >= kWord) {
    return std::memcmp(a.data(), b.data(), kWord) == 0 &&
           std::memcmp(&a[size - kWord], &b[size - kWord], kWord) == 0;
  }
  unsigned differing = 0;
  for (std::size_t at = 0; at < size; ++at) differing |= static_cast<unsigned char>(a[at] ^ b[at]);
  return differing == 0;
}

/// Takes `start` off the front of the text, if it is there.
[[gnu::always_inline]] inline bool take_prefix(std::string_view& text, std::string_view start) {
  if (text.size() < start.size() || !is_same_text({text.data(), start.size()}, start)) return false;
  text.remove_prefix(start.size());
  return true;
}

}  // namespace lockstep
