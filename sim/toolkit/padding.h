#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "canonical/field.h"
#include "canonical/struct_field.h"

// What the containers share. Room that holds no value is packed as zeros, whatever memory holds.
namespace lockstep {

/// The smallest unsigned type that holds 0 to `Most`.
template <std::uint64_t Most>
using UintFor = std::conditional_t<
    Most <= UINT8_MAX, std::uint8_t,
    std::conditional_t<Most <= UINT16_MAX, std::uint16_t,
                       std::conditional_t<Most <= UINT32_MAX, std::uint32_t, std::uint64_t>>>;

namespace detail {

/// Whether a T can be written as null, which its container needs in order to say "nothing".
template <class T>
inline constexpr bool kCanBeNull = false;

template <std::size_t Size>
[[gnu::always_inline]] inline bool take_zeros(const std::uint8_t*& from) {
  constexpr std::size_t kWord = sizeof(std::uint64_t);
  std::uint64_t seen = 0;
  std::uint64_t word = 0;
  for (std::size_t left = Size / kWord; left > 0; --left, from += kWord) {
    std::memcpy(&word, from, kWord);
    seen |= word;
  }
  std::memcpy(&word, from, Size % kWord);
  from += Size % kWord;
  return (seen | word) == 0;
}

template <std::size_t KeyedSize, std::size_t UnkeyedSize>
struct Padding {
  [[gnu::always_inline]] static void pack(PackCursor& to, std::size_t count = 1) {
    std::memset(to.keyed, 0, KeyedSize * count);
    std::memset(to.unkeyed, 0, UnkeyedSize * count);
    to.keyed += KeyedSize * count;
    to.unkeyed += UnkeyedSize * count;
  }

  [[gnu::always_inline]] static bool unpack(UnpackCursor& from) {
    const bool keyed = take_zeros<KeyedSize>(from.keyed);
    return take_zeros<UnkeyedSize>(from.unkeyed) && keyed;
  }
};

/// The packed form of a T that is not there.
template <class T>
using Absent = Padding<Field<T>::kKeyedSize, Field<T>::kUnkeyedSize>;

}  // namespace detail
}  // namespace lockstep
