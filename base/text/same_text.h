#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace lockstep {

/// a == b, for a text of a few bytes on every step, where calling memcmp costs more than comparing.
[[gnu::always_inline]] inline bool is_same_text(std::string_view a, std::string_view b) {
  constexpr std::size_t kWord = sizeof(std::uint64_t);
  const std::size_t size = a.size();
  if (size != b.size()) return false;
  if (size > 2 * kWord) return std::memcmp(a.data(), b.data(), size) == 0;
  if (size >= kWord) {
    return std::memcmp(a.data(), b.data(), kWord) == 0 &&
           std::memcmp(&a[size - kWord], &b[size - kWord], kWord) == 0;
  }
  unsigned differing = 0;
  for (std::size_t at = 0; at < size; ++at) differing |= static_cast<unsigned char>(a[at] ^ b[at]);
  return differing == 0;
}

}  // namespace lockstep
