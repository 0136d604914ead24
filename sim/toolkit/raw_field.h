#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "canonical/field.h"
#include "sim/toolkit/integer.h"

namespace lockstep {

/// A base for the Field of a type that wraps an integer of `Bits` bits behind raw() and from_raw().
/// It is written as that integer, and packs to the whole bytes that the bits need.
template <class T, unsigned Bits, class Raw = decltype(T{}.raw())>
struct RawField : PlainField<(Bits + 7) / 8, Field<Raw>::kMaxJsonSize> {
  static constexpr std::size_t kBytes = (Bits + 7) / 8;

  template <bool WithHidden>
  [[gnu::always_inline]] static char* write(T value, char* out) {
    return Field<Raw>::template write<WithHidden>(value.raw(), out);
  }

  [[gnu::always_inline]] static void pack(T value, PackCursor& to) {
    if constexpr (kBytes == sizeof(Raw)) return Field<Raw>::pack(value.raw(), to);
    for (std::size_t at = 0; at < kBytes; ++at) {
      *to.keyed++ = static_cast<std::uint8_t>(value.raw() >> 8 * at);
    }
  }

  [[gnu::always_inline]] static bool unpack(T& value, UnpackCursor& from) {
    Raw raw = 0;
    if constexpr (kBytes == sizeof(Raw)) {
      Field<Raw>::unpack(raw, from);
    } else {
      std::uint64_t bits = 0;
      for (std::size_t at = 0; at < kBytes; ++at) bits |= std::uint64_t{*from.keyed++} << 8 * at;
      raw = wrap_to_bits<8 * kBytes, std::is_signed_v<Raw>>(bits);
    }
    value = T::from_raw(raw);
    return value.raw() == raw;
  }
};

}  // namespace lockstep
