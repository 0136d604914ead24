#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include "base/check.h"
#include "sim/toolkit/integer.h"
#include "sim/toolkit/raw_field.h"

namespace lockstep {

enum class Overflow : std::uint8_t { wrap, saturate };

/// The number raw / 2^Shift, where raw has `Bits` bits in all: Fixed<32, 16> is the usual 16.16.
/// Every operation finds the exact result, rounds it once, and then wraps or saturates it.
/// `*` rounds down and `/` towards zero, as a processor's shift and divide do. Dividing by zero
/// aborts. In a state it is its raw integer.
template <unsigned Bits, unsigned Shift, Overflow OnOverflow = Overflow::wrap, bool Signed = true>
class Fixed {
  static_assert(Bits >= 1 && Bits <= 64 && Shift < 64);

 public:
  using Raw = IntOfBits<Bits, Signed>;
  static constexpr unsigned kBits = Bits;
  static constexpr unsigned kShift = Shift;
  static constexpr bool kSigned = Signed;

  constexpr Fixed() = default;

  [[nodiscard]] static constexpr Fixed from_raw(std::integral auto raw) { return fit(raw); }
  [[nodiscard]] static constexpr Fixed from_integer(std::integral auto whole) {
    return fit(scaled_up(whole, Shift));
  }
  [[nodiscard]] static constexpr Fixed from_ratio(std::int64_t numerator, std::int64_t denominator,
                                                  Rounding rounding = Rounding::toward_zero) {
    return fit(divide(scaled_up(numerator, Shift), denominator, rounding));
  }
  /// Converts from another Fixed.
  template <unsigned OtherBits, unsigned OtherShift, Overflow OtherOverflow, bool OtherSigned>
  [[nodiscard]] static constexpr Fixed from(
      Fixed<OtherBits, OtherShift, OtherOverflow, OtherSigned> other,
      [[maybe_unused]] Rounding rounding = Rounding::floor) {
    if constexpr (OtherShift <= Shift) {
      return fit(scaled_up(other.raw(), Shift - OtherShift));
    } else {
      return fit(shift_right<detail::Int128>(other.raw(), OtherShift - Shift, rounding));
    }
  }
  [[nodiscard]] static constexpr Fixed lowest() {
    return from_raw(saturate_to_bits<Bits, Signed>(INT64_MIN));
  }
  [[nodiscard]] static constexpr Fixed highest() {
    return from_raw(saturate_to_bits<Bits, Signed>(UINT64_MAX));
  }

  [[nodiscard]] constexpr Raw raw() const { return raw_; }
  [[nodiscard]] constexpr Raw to_integer(Rounding rounding = Rounding::floor) const {
    return static_cast<Raw>(shift_right<Wide>(raw_, Shift, rounding));
  }

  [[nodiscard]] constexpr Fixed times(Fixed other, Rounding rounding) const {
    return fit(shift_right<Wide>(Wide{raw_} * other.raw_, Shift, rounding));
  }
  [[nodiscard]] constexpr Fixed divided_by(Fixed other, Rounding rounding) const {
    return fit(divide<Wide>(Wide{raw_} << Shift, other.raw_, rounding));
  }

  friend constexpr Fixed operator+(Fixed a, Fixed b) { return fit(Sum{a.raw_} + b.raw_); }
  friend constexpr Fixed operator-(Fixed a, Fixed b) { return fit(Sum{a.raw_} - b.raw_); }
  friend constexpr Fixed operator-(Fixed a) { return Fixed() - a; }
  friend constexpr Fixed operator*(Fixed a, Fixed b) { return a.times(b, Rounding::floor); }
  friend constexpr Fixed operator/(Fixed a, Fixed b) {
    return a.divided_by(b, Rounding::toward_zero);
  }
  friend constexpr Fixed operator*(Fixed a, std::integral auto factor) {
    if constexpr (!Signed && std::is_unsigned_v<decltype(factor)>) {
      return fit(detail::Uint128{a.raw_} * factor);
    } else {
      return fit(detail::Int128{a.raw_} * factor);
    }
  }
  friend constexpr Fixed operator*(std::integral auto factor, Fixed a) { return a * factor; }
  friend constexpr Fixed operator/(Fixed a, std::integral auto divisor) {
    using Common = std::conditional_t<(sizeof divisor < 8), Sum, detail::Int128>;
    return fit(divide<Common>(a.raw_, divisor, Rounding::toward_zero));
  }

  constexpr Fixed& operator+=(Fixed other) { return *this = *this + other; }
  constexpr Fixed& operator-=(Fixed other) { return *this = *this - other; }
  constexpr Fixed& operator*=(auto other) { return *this = *this * other; }
  constexpr Fixed& operator/=(auto other) { return *this = *this / other; }
  constexpr auto operator<=>(const Fixed&) const = default;

  [[nodiscard]] friend constexpr Fixed abs(Fixed a) { return a < Fixed() ? -a : a; }

  /// Rounded down. Aborts if the number is negative.
  [[nodiscard]] friend constexpr Fixed sqrt(Fixed a) {
    LOCKSTEP_CHECK(a >= Fixed() && "the square root of a negative number");
    if constexpr (Bits + Shift <= 64) {
      return fit(isqrt(static_cast<std::uint64_t>(a.raw_) << Shift));
    } else {
      return fit(detail::floor_root(static_cast<detail::Uint128>(a.raw_) << Shift, Bits + Shift));
    }
  }

 private:
  // Types that hold any exact sum, and any exact product or shifted dividend.
  using Sum = std::conditional_t<(Bits < 63), std::int64_t, detail::Int128>;
  using Wide = std::conditional_t<(Bits <= 32 && Bits + Shift < 64), IntOfBits<64, Signed>,
                                  std::conditional_t<Signed, detail::Int128, detail::Uint128>>;

  static constexpr detail::Int128 scaled_up(detail::Int128 value, unsigned shift) {
    return value << shift;
  }

  static constexpr Fixed fit(auto exact) {
    Fixed result;
    result.raw_ = OnOverflow == Overflow::wrap ? wrap_to_bits<Bits, Signed>(exact)
                                               : saturate_to_bits<Bits, Signed>(exact);
    return result;
  }

  Raw raw_ = 0;
};

template <unsigned Bits, unsigned Shift, Overflow OnOverflow = Overflow::wrap>
using UnsignedFixed = Fixed<Bits, Shift, OnOverflow, false>;

template <unsigned Bits, unsigned Shift, Overflow OnOverflow, bool Signed>
struct Field<Fixed<Bits, Shift, OnOverflow, Signed>>
    : RawField<Fixed<Bits, Shift, OnOverflow, Signed>, Bits> {};

}  // namespace lockstep
