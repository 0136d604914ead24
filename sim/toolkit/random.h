#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>

#include "base/check.h"
#include "sim/toolkit/integer.h"
#include "sim/toolkit/padding.h"
#include "sim/toolkit/raw_field.h"

// The generators that old games use. Each takes its seed as its state, cut to size and otherwise
// as given, and next() advances before it answers. In a state each is that one integer.
namespace lockstep {
namespace detail {

template <class Derived, unsigned Bits>
class Generator {
 public:
  using Raw = UintOfBits<Bits>;
  static constexpr unsigned kBits = Bits;

  constexpr Generator() = default;
  constexpr explicit Generator(std::uint64_t seed) : state_(wrap_to_bits<Bits, false>(seed)) {}

  [[nodiscard]] static constexpr Derived from_raw(std::uint64_t state) { return Derived(state); }
  [[nodiscard]] constexpr Raw raw() const { return state_; }
  constexpr bool operator==(const Generator&) const = default;

 protected:
  constexpr Raw become(std::uint64_t state) { return state_ = wrap_to_bits<Bits, false>(state); }
  [[nodiscard]] constexpr std::uint64_t wide() const { return state_; }

 private:
  Raw state_ = 0;
};

}  // namespace detail

template <class T>
  requires std::derived_from<T, detail::Generator<T, T::kBits>>
struct Field<T> : RawField<T, T::kBits> {};

struct LcgParameters {
  std::uint64_t multiplier = 1;
  std::uint64_t increment = 0;
  unsigned bits = 32;         ///< Of the state.
  std::uint64_t modulus = 0;  ///< 0 stands for 2^bits.
  unsigned output_shift = 0;
  std::uint64_t output_mask = UINT64_MAX;
};

/// state = (state * multiplier + increment) mod modulus; gives state >> output_shift & output_mask.
template <LcgParameters Parameters>
class Lcg : public detail::Generator<Lcg<Parameters>, Parameters.bits> {
  static_assert(Parameters.output_shift < Parameters.bits);
  static_assert(Parameters.modulus <= detail::Uint128{1} << Parameters.bits);

 public:
  using detail::Generator<Lcg, Parameters.bits>::Generator;

  constexpr UintOfBits<Parameters.bits> next() {
    auto state = detail::Uint128{this->wide()} * Parameters.multiplier + Parameters.increment;
    if constexpr (Parameters.modulus != 0) state %= Parameters.modulus;
    const std::uint64_t kept = this->become(static_cast<std::uint64_t>(state));
    return static_cast<UintOfBits<Parameters.bits>>(kept >> Parameters.output_shift &
                                                    Parameters.output_mask);
  }
};

/// rand() of Microsoft C, of Borland C, and of the C standard's example. All give 0 to 32767, and a
/// program that never calls srand starts from seed 1.
using MsvcRand = Lcg<LcgParameters{214013, 2531011, 32, 0, 16, 0x7FFF}>;
using BorlandRand = Lcg<LcgParameters{22695477, 1, 32, 0, 16, 0x7FFF}>;
using AnsiRand = Lcg<LcgParameters{1103515245, 12345, 32, 0, 16, 0x7FFF}>;

enum class Shifting : std::uint8_t { left, right };

/// A shift register that takes in the parity of its bits under `Taps`. Gives the whole register.
/// State 0 stays 0.
template <unsigned Bits, std::uint64_t Taps, Shifting Direction = Shifting::right>
class FibonacciLfsr : public detail::Generator<FibonacciLfsr<Bits, Taps, Direction>, Bits> {
  static_assert(wrap_to_bits<Bits, false>(Taps) == Taps, "a tap lies outside the register");

 public:
  using detail::Generator<FibonacciLfsr, Bits>::Generator;

  constexpr UintOfBits<Bits> next() {
    const std::uint64_t state = this->wide();
    const auto parity = static_cast<std::uint64_t>(std::popcount(state & Taps) & 1);
    return this->become(Direction == Shifting::left ? state << 1 | parity
                                                    : state >> 1 | parity << (Bits - 1));
  }
};

/// A shift register that flips the bits under `Mask` after shifting out a 1. Gives the whole
/// register. State 0 stays 0.
template <unsigned Bits, std::uint64_t Mask, Shifting Direction = Shifting::right>
class GaloisLfsr : public detail::Generator<GaloisLfsr<Bits, Mask, Direction>, Bits> {
  static_assert(wrap_to_bits<Bits, false>(Mask) == Mask, "the mask is wider than the register");

 public:
  using detail::Generator<GaloisLfsr, Bits>::Generator;

  constexpr UintOfBits<Bits> next() {
    const std::uint64_t state = this->wide();
    return this->become(Direction == Shifting::left ? state << 1 ^ (state >> (Bits - 1)) * Mask
                                                    : state >> 1 ^ (state & 1) * Mask);
  }
};

/// x ^= x << A; x ^= x >> B; x ^= x << C. Gives x. State 0 stays 0.
template <unsigned Bits, unsigned A, unsigned B, unsigned C>
class Xorshift : public detail::Generator<Xorshift<Bits, A, B, C>, Bits> {
  static_assert(A < Bits && B < Bits && C < Bits);

 public:
  using detail::Generator<Xorshift, Bits>::Generator;

  constexpr UintOfBits<Bits> next() {
    this->become(this->wide() ^ this->wide() << A);
    this->become(this->wide() ^ this->wide() >> B);
    return this->become(this->wide() ^ this->wide() << C);
  }
};

using Xorshift16 = Xorshift<16, 7, 9, 8>;
using Xorshift32 = Xorshift<32, 13, 17, 5>;
using Xorshift64 = Xorshift<64, 13, 7, 17>;

/// A place in a table of `Size` numbers, which starts again at its end. The table is level data and
/// stays outside the state. Seed 0 gives entry 1 first; seed Size - 1 gives entry 0.
template <std::size_t Size>
class TableRandom {
  static_assert(Size > 0);

 public:
  constexpr TableRandom() = default;
  constexpr explicit TableRandom(std::uint64_t seed)
      : index_(static_cast<UintFor<Size - 1>>(seed % Size)) {}

  [[nodiscard]] static constexpr TableRandom from_raw(std::uint64_t index) {
    return TableRandom(index);
  }
  [[nodiscard]] constexpr UintFor<Size - 1> raw() const { return index_; }
  constexpr bool operator==(const TableRandom&) const = default;

  template <class Table>
  constexpr auto next(const Table& table) {
    LOCKSTEP_CHECK(std::size(table) == Size);
    *this = TableRandom(std::uint64_t{index_} + 1);
    return table[index_];
  }

 private:
  UintFor<Size - 1> index_ = 0;
};

template <std::size_t Size>
struct Field<TableRandom<Size>> : RawField<TableRandom<Size>, 8 * sizeof(UintFor<Size - 1>)> {};

}  // namespace lockstep
