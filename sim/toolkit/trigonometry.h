#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "sim/toolkit/angle.h"
#include "sim/toolkit/fixed.h"
#include "sim/toolkit/integer.h"

// Angle 0 lies along +x, and a quarter turn along +y. These functions give the true value, rounded.
// An original's own table often differs in its last bit: to match it, use that table.
namespace lockstep {
namespace detail {

// A "phase" is an angle of which a full turn has 2^64 units. A "Q63" number is scaled by 2^63.
inline constexpr std::uint64_t kQuarterPhase = std::uint64_t{1} << 62;
inline constexpr std::uint64_t kPiQ62 = 0xC90F'DAA2'2168'C235;

inline constexpr auto kInverseFactorialsQ63 = [] {
  std::array<std::uint64_t, 20> inverses{std::uint64_t{1} << 63};
  for (std::size_t n = 1; n < inverses.size(); ++n) inverses[n] = inverses[n - 1] / n;
  return inverses;
}();

constexpr std::uint64_t multiply_q63(std::uint64_t a, std::uint64_t b) {
  return static_cast<std::uint64_t>(Uint128{a} * b >> 63);
}

// Taylor's series for the sine up to an eighth of a turn, and for the cosine of the rest above it.
constexpr std::uint64_t quadrant_sine_q63(std::uint64_t phase) {
  const bool low = phase <= kQuarterPhase / 2;
  const std::uint64_t radians = multiply_q63(2 * (low ? phase : kQuarterPhase - phase), kPiQ62);
  const std::uint64_t square = multiply_q63(radians, radians);
  std::uint64_t sum = 0;
  for (std::size_t term = kInverseFactorialsQ63.size() / 2; term-- > 0;) {
    sum = kInverseFactorialsQ63[2 * term + low] - multiply_q63(square, sum);
  }
  return low ? multiply_q63(radians, sum) : sum;
}

template <class Result>
constexpr Result sine_of_phase(std::uint64_t phase) {
  static_assert(Result::kSigned, "a sine needs a signed Fixed");
  const std::uint64_t quadrant = phase / kQuarterPhase;
  const std::uint64_t within = phase % kQuarterPhase;
  const std::uint64_t exact =
      quadrant_sine_q63(quadrant % 2 == 0 ? within : kQuarterPhase - within);
  const Int128 size = shift_right(exact, 63 - Result::kShift, Rounding::half_up);
  return Result::from_raw(saturate_to_bits<Result::kBits>(quadrant < 2 ? size : -size));
}

// The phase of atan(2^-i), from Gregory's series.
inline constexpr auto kArctangentPhases = [] {
  std::array<std::uint64_t, 56> phases{kQuarterPhase / 2};
  for (unsigned i = 1; i < phases.size(); ++i) {
    Int128 radians_q120 = 0;
    for (unsigned n = 1; n * i <= 120; n += 2) {
      radians_q120 += (Int128{1} << (120 - n * i)) / n * (n % 4 == 1 ? 1 : -1);
    }
    phases[i] = static_cast<std::uint64_t>((radians_q120 << 5) / kPiQ62);
  }
  return phases;
}();

// CORDIC: turns the vector on to the x axis by ever smaller known angles, and adds them up.
constexpr std::uint64_t quadrant_phase(std::uint64_t rise, std::uint64_t run, unsigned steps) {
  const int spare = std::countl_zero(rise | run);
  auto x = static_cast<std::int64_t>(run << spare >> 3);  // It grows by less than 2.4 times.
  auto y = static_cast<std::int64_t>(rise << spare >> 3);
  std::uint64_t phase = 0;
  for (unsigned i = 0; i < steps; ++i) {
    const std::int64_t sign = y < 0 ? -1 : 1;
    const std::int64_t next_y = y - sign * (x >> i);
    x += sign * (y >> i);
    y = next_y;
    phase += static_cast<std::uint64_t>(sign) * kArctangentPhases[i];
  }
  return phase;
}

}  // namespace detail

/// `Result` is a signed Fixed. Rounded to the nearest from a value within 2^-60 of the true one.
/// Where `Result` cannot hold 1, it saturates.
template <class Result, unsigned Bits>
[[nodiscard]] constexpr Result sin(Angle<Bits> angle) {
  return detail::sine_of_phase<Result>(std::uint64_t{angle.raw()} << (64 - Bits));
}

template <class Result, unsigned Bits>
[[nodiscard]] constexpr Result cos(Angle<Bits> angle) {
  return detail::sine_of_phase<Result>((std::uint64_t{angle.raw()} << (64 - Bits)) +
                                       detail::kQuarterPhase);
}

/// The direction of (x, y); 0 for (0, 0). Rounded to the nearest from a value within a millionth of
/// a unit of the true one. Give it the raw() of two Fixed numbers.
template <unsigned Bits>
[[nodiscard]] constexpr Angle<Bits> atan2(std::int64_t y, std::int64_t x) {
  if (x == 0 && y == 0) return {};
  const std::uint64_t phase =
      detail::quadrant_phase(detail::magnitude_of(y), detail::magnitude_of(x), Bits + 20);
  const auto angle = Angle<Bits>::from_raw(shift_right(phase, 64 - Bits, Rounding::half_up));
  const Angle<Bits> upper = x < 0 ? Angle<Bits>::from_degrees(180) - angle : angle;
  return y < 0 ? -upper : upper;
}

}  // namespace lockstep
