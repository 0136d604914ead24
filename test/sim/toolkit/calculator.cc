// Evaluates the toolkit for test_arithmetic.py: each line of input is a name and two integers, and
// each line of output holds the results.
#include <cinttypes>
#include <cstdio>
#include <map>
#include <string>

#include "canonical/state.h"
#include "sim/toolkit/random.h"
#include "sim/toolkit/trigonometry.h"

namespace lockstep {
namespace {

constexpr std::array kRoundings = {Rounding::floor,   Rounding::ceiling,   Rounding::toward_zero,
                                   Rounding::half_up, Rounding::half_away, Rounding::half_to_even};

// Shows each value as a state would, after a trip through its packed form.
template <class... T>
void show(const T&... values) {
  const auto one = []<class Value>(const Value& value) {
    std::array<std::uint8_t, kPackedSize<Value>> packed{};
    pack(value, packed.data());
    Value copy{};
    LOCKSTEP_CHECK(unpack(packed, copy));
    std::printf("%s ", to_json(copy).c_str());
  };
  (one(values), ...);
}

template <class T>
void integers(std::uint64_t first, std::uint64_t second) {
  const auto a = static_cast<T>(first);
  const auto b = static_cast<T>(second);
  show(wrapping_add(a, b), wrapping_subtract(a, b), wrapping_multiply(a, b), saturating_add(a, b),
       saturating_subtract(a, b), saturating_multiply(a, b));
  if (b > 0) show(floor_modulo(a, b));
  if (b == 0) return;
  for (const Rounding rounding : kRoundings) show(divide(a, b, rounding));
}

template <class F>
void fixed(std::uint64_t first, std::uint64_t second) {
  const F a = F::from_raw(static_cast<typename F::Raw>(first));
  const F b = F::from_raw(static_cast<typename F::Raw>(second));
  show(F::lowest(), F::highest(), a + b, a - b, -a, abs(a), a * b, a * b.raw(),
       F::from_integer(a.raw()));
  for (const Rounding rounding : kRoundings) {
    show(a.times(b, rounding), a.to_integer(rounding), Fixed<20, 9>::from(a, rounding));
    if (b != F()) show(a.divided_by(b, rounding));
  }
  if (b != F()) show(a / b, a / b.raw());
  if (a >= F()) show(sqrt(a));
}

template <unsigned Bits>
void angles(std::uint64_t first, std::uint64_t second) {
  const auto a = Angle<Bits>::from_raw(first);
  const auto y = static_cast<std::int64_t>(first);
  const auto x = static_cast<std::int64_t>(second);
  show(sin<Fixed<32, 16>>(a), cos<Fixed<16, 15>>(a), sin<Fixed<64, 62>>(a), atan2<Bits>(y, x));
  show(a.signed_raw(), a.degrees(), Angle<Bits>::from_degrees(x), a - Angle<Bits>::from_raw(x),
       a * x, Angle<11>::from(a, Rounding::half_up));
}

void roots(std::uint64_t a, std::uint64_t b) {
  show(isqrt(a), ihypot(static_cast<std::int32_t>(a), static_cast<std::int32_t>(b)));
}

void ratio(std::uint64_t a, std::uint64_t b) {
  show(Fixed<32, 16>::from_ratio(static_cast<std::int64_t>(a), static_cast<std::int64_t>(b)));
}

template <class Generator>
void draws(std::uint64_t seed, std::uint64_t count) {
  for (Generator generator(seed); count > 0; --count) show(generator.next());
}

void table_draws(std::uint64_t seed, std::uint64_t count) {
  constexpr std::array kTable = {10, 20, 30};
  for (TableRandom<3> place(seed); count > 0; --count) show(place.next(kTable));
}

const std::map<std::string, void (*)(std::uint64_t, std::uint64_t)> kCalculations = {
    {"i8", integers<std::int8_t>},
    {"u16", integers<std::uint16_t>},
    {"i64", integers<std::int64_t>},
    {"u64", integers<std::uint64_t>},
    {"i5.7", fixed<Fixed<5, 7, Overflow::saturate>>},
    {"i24.8", fixed<Fixed<24, 8>>},
    {"i32.16", fixed<Fixed<32, 16>>},
    {"u32.31", fixed<UnsignedFixed<32, 31>>},
    {"i64.63", fixed<Fixed<64, 63, Overflow::saturate>>},
    {"u64.32", fixed<UnsignedFixed<64, 32, Overflow::saturate>>},
    {"angle8", angles<8>},
    {"angle13", angles<13>},
    {"angle32", angles<32>},
    {"roots", roots},
    {"ratio", ratio},
    {"msvc", draws<MsvcRand>},
    {"borland", draws<BorlandRand>},
    {"ansi", draws<AnsiRand>},
    {"minstd", draws<Lcg<LcgParameters{.multiplier = 16807, .modulus = 2147483647}>>},
    {"rand48", draws<Lcg<LcgParameters{0x5DEECE66D, 11, 48, 0, 17}>>},
    {"xorshift16", draws<Xorshift16>},
    {"xorshift32", draws<Xorshift32>},
    {"xorshift64", draws<Xorshift64>},
    {"crc32", draws<GaloisLfsr<32, 0xEDB88320>>},
    {"crc16", draws<GaloisLfsr<16, 0x1021, Shifting::left>>},
    {"right15", draws<FibonacciLfsr<15, 0x0003>>},
    {"left7", draws<FibonacciLfsr<7, 0x60, Shifting::left>>},
    {"table", table_draws},
};

}  // namespace
}  // namespace lockstep

int main() {
  char name[16];
  std::uint64_t a = 0;
  std::uint64_t b = 0;
  while (std::scanf("%15s %" SCNu64 " %" SCNu64, name, &a, &b) == 3) {
    lockstep::kCalculations.at(name)(a, b);
    std::puts("");
  }
}
