#pragma once

#include <concepts>
#include <cstdint>

#include "sim/toolkit/integer.h"
#include "sim/toolkit/raw_field.h"

namespace lockstep {

/// A direction in units of which a full turn has 2^Bits, so that it wraps by itself.
/// In a state it is its raw integer, from 0 to 2^Bits - 1.
template <unsigned Bits>
class Angle {
  static_assert(Bits >= 1 && Bits <= 32);

 public:
  static constexpr std::int64_t kFullTurn = std::int64_t{1} << Bits;

  constexpr Angle() = default;

  [[nodiscard]] static constexpr Angle from_raw(std::integral auto units) {
    Angle angle;
    angle.raw_ = wrap_to_bits<Bits, false>(units);
    return angle;
  }
  /// The nearest unit.
  [[nodiscard]] static constexpr Angle from_degrees(std::int64_t degrees) {
    return from_raw(divide(floor_modulo(degrees, 360) * kFullTurn, 360, Rounding::half_up));
  }
  /// Converts from another width.
  template <unsigned OtherBits>
  [[nodiscard]] static constexpr Angle from(Angle<OtherBits> other,
                                            Rounding rounding = Rounding::floor) {
    return from_raw(shift_right(std::uint64_t{other.raw()} << Bits, OtherBits, rounding));
  }

  [[nodiscard]] constexpr UintOfBits<Bits> raw() const { return raw_; }
  /// From minus half a turn to just under half a turn: (to - from).signed_raw() is the short way.
  [[nodiscard]] constexpr IntOfBits<Bits> signed_raw() const { return wrap_to_bits<Bits>(raw_); }
  /// The nearest, from 0 to 359.
  [[nodiscard]] constexpr std::int32_t degrees() const {
    return static_cast<std::int32_t>(
        shift_right(std::int64_t{raw_} * 360, Bits, Rounding::half_up) % 360);
  }

  friend constexpr Angle operator+(Angle a, Angle b) { return from_raw(a.wide() + b.wide()); }
  friend constexpr Angle operator-(Angle a, Angle b) { return from_raw(a.wide() - b.wide()); }
  friend constexpr Angle operator-(Angle a) { return Angle() - a; }
  friend constexpr Angle operator*(Angle a, std::integral auto factor) {
    return from_raw(a.wide() * static_cast<std::uint64_t>(factor));
  }
  constexpr Angle& operator+=(Angle other) { return *this = *this + other; }
  constexpr Angle& operator-=(Angle other) { return *this = *this - other; }
  constexpr bool operator==(const Angle&) const = default;

 private:
  [[nodiscard]] constexpr std::uint64_t wide() const { return raw_; }

  UintOfBits<Bits> raw_ = 0;
};

template <unsigned Bits>
struct Field<Angle<Bits>> : RawField<Angle<Bits>, Bits> {};

}  // namespace lockstep
