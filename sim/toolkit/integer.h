#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "base/check.h"

// Integer arithmetic whose overflow and rounding are defined for every input.
namespace lockstep {

enum class Rounding : std::uint8_t {
  floor,         ///< As an arithmetic shift to the right does.
  ceiling,       ///< Towards plus infinity.
  toward_zero,   ///< As C's division does.
  half_up,       ///< To the nearest; a tie goes towards plus infinity, as "add a half, then shift".
  half_away,     ///< To the nearest; a tie goes away from zero.
  half_to_even,  ///< To the nearest; a tie goes to the even neighbour.
};

/// The smallest standard integer type with at least `Bits` bits.
template <unsigned Bits>
using UintOfBits = std::conditional_t<
    Bits <= 8, std::uint8_t,
    std::conditional_t<Bits <= 16, std::uint16_t,
                       std::conditional_t<Bits <= 32, std::uint32_t, std::uint64_t>>>;
template <unsigned Bits, bool Signed = true>
using IntOfBits =
    std::conditional_t<Signed, std::make_signed_t<UintOfBits<Bits>>, UintOfBits<Bits>>;

namespace detail {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

template <class T>
constexpr bool is_negative(T value) {
  return value != 0 && !(value > 0);  // Spelled so that an unsigned T draws no warning.
}

template <class T>
constexpr std::uint64_t magnitude_of(T value) {
  const auto bits = static_cast<std::uint64_t>(value);
  return is_negative(value) ? 0 - bits : bits;
}

// Whether a quotient that was cut towards zero must grow in size. `rest` is not 0.
template <class Unsigned>
constexpr bool rounds_away(Rounding rounding, bool negative, bool odd, Unsigned rest,
                           Unsigned divisor) {
  if (rounding == Rounding::floor) return negative;
  if (rounding == Rounding::ceiling) return !negative;
  if (rounding == Rounding::toward_zero) return false;
  if (rest != divisor - rest) return rest > divisor - rest;
  if (rounding == Rounding::half_up) return !negative;
  return rounding == Rounding::half_away || odd;
}

template <class Unsigned>
constexpr Unsigned floor_root(Unsigned square, unsigned width) {
  Unsigned root = 0;
  for (Unsigned bit = Unsigned{1} << ((width - 1) & ~1U); bit != 0; bit >>= 2) {
    const Unsigned trial = root + bit;
    root >>= 1;
    if (square >= trial) {
      square -= trial;
      root += bit;
    }
  }
  return root;
}

}  // namespace detail

/// The low `Bits` bits of the value, as a register of that width would hold them.
template <unsigned Bits, bool Signed = true, class T>
[[nodiscard]] constexpr IntOfBits<Bits, Signed> wrap_to_bits(T value) {
  static_assert(Bits >= 1 && Bits <= 64);
  const auto top =
      static_cast<IntOfBits<64, Signed>>(static_cast<std::uint64_t>(value) << (64 - Bits));
  return static_cast<IntOfBits<Bits, Signed>>(top >> (64 - Bits));
}

/// The nearest value that `Bits` bits can hold.
template <unsigned Bits, bool Signed = true, class T>
[[nodiscard]] constexpr IntOfBits<Bits, Signed> saturate_to_bits(T value) {
  static_assert(Bits >= 1 && Bits <= 64);
  using Result = IntOfBits<Bits, Signed>;
  const Result wrapped = wrap_to_bits<Bits, Signed>(value);
  const bool negative = detail::is_negative(value);
  if (static_cast<T>(wrapped) == value && detail::is_negative(wrapped) == negative) return wrapped;
  constexpr std::uint64_t kMost = UINT64_MAX >> (64 - Bits) >> (Signed ? 1 : 0);
  return static_cast<Result>(!negative ? kMost : Signed ? ~kMost : 0);
}

template <std::integral T>
[[nodiscard]] constexpr T wrapping_add(T a, std::type_identity_t<T> b) {
  return static_cast<T>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}
template <std::integral T>
[[nodiscard]] constexpr T wrapping_subtract(T a, std::type_identity_t<T> b) {
  return static_cast<T>(static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b));
}
template <std::integral T>
[[nodiscard]] constexpr T wrapping_multiply(T a, std::type_identity_t<T> b) {
  return static_cast<T>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

template <std::integral T>
[[nodiscard]] constexpr T saturating_add(T a, std::type_identity_t<T> b) {
  return saturate_to_bits<8 * sizeof(T), std::is_signed_v<T>>(detail::Int128{a} + b);
}
template <std::integral T>
[[nodiscard]] constexpr T saturating_subtract(T a, std::type_identity_t<T> b) {
  return saturate_to_bits<8 * sizeof(T), std::is_signed_v<T>>(detail::Int128{a} - b);
}
template <std::integral T>
[[nodiscard]] constexpr T saturating_multiply(T a, std::type_identity_t<T> b) {
  using Wide = std::conditional_t<std::is_signed_v<T>, detail::Int128, detail::Uint128>;
  return saturate_to_bits<8 * sizeof(T), std::is_signed_v<T>>(Wide{a} * b);
}

/// Aborts if the divisor is 0. The least value divided by -1 wraps to itself.
template <class T>
[[nodiscard]] constexpr T divide(T dividend, std::type_identity_t<T> divisor, Rounding rounding) {
  LOCKSTEP_CHECK(divisor != 0 && "division by zero");
  using Unsigned = std::conditional_t<(sizeof(T) > 8), detail::Uint128, std::uint64_t>;
  const auto negated_if = [](bool negate, auto value) {
    return negate ? 0 - static_cast<Unsigned>(value) : static_cast<Unsigned>(value);
  };
  const Unsigned top = negated_if(detail::is_negative(dividend), dividend);
  const Unsigned bottom = negated_if(detail::is_negative(divisor), divisor);
  const bool negative = detail::is_negative(dividend) != detail::is_negative(divisor);
  const Unsigned quotient = top / bottom;
  const Unsigned rest = top % bottom;
  const bool away =
      rest != 0 && detail::rounds_away(rounding, negative, quotient % 2 != 0, rest, bottom);
  return static_cast<T>(negated_if(negative, quotient + away));
}

/// value / 2^shift. The shift must leave a bit of T beside any sign.
template <class T>
[[nodiscard]] constexpr T shift_right(T value, unsigned shift, Rounding rounding) {
  LOCKSTEP_CHECK(shift + detail::is_negative(static_cast<T>(-1)) < 8 * sizeof(T));
  if (rounding == Rounding::floor) return static_cast<T>(value >> shift);
  return divide<T>(value, static_cast<T>(T{1} << shift), rounding);
}

/// From 0 to modulus - 1, for a negative value too. Aborts unless the modulus is positive.
template <std::integral T>
[[nodiscard]] constexpr T floor_modulo(T value, std::type_identity_t<T> modulus) {
  LOCKSTEP_CHECK(modulus > 0);
  const auto rest = static_cast<T>(value % modulus);
  return detail::is_negative(rest) ? static_cast<T>(rest + modulus) : rest;
}

/// The square root, rounded down.
[[nodiscard]] constexpr std::uint32_t isqrt(std::uint64_t square) {
  const auto width = static_cast<unsigned>(std::bit_width(square | 1));
  return static_cast<std::uint32_t>(detail::floor_root(square, width));
}

/// The length of (x, y), rounded down.
[[nodiscard]] constexpr std::uint32_t ihypot(std::int32_t x, std::int32_t y) {
  return isqrt(static_cast<std::uint64_t>(std::int64_t{x} * x) +
               static_cast<std::uint64_t>(std::int64_t{y} * y));
}

}  // namespace lockstep
