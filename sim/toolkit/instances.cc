// Gives the floating-point guard machine code for every part of the toolkit. Nothing links it.
#include "canonical/state.h"
#include "sim/toolkit/angle.h"
#include "sim/toolkit/bit_set.h"
#include "sim/toolkit/fixed.h"
#include "sim/toolkit/fixed_string.h"
#include "sim/toolkit/fixed_vector.h"
#include "sim/toolkit/integer.h"
#include "sim/toolkit/optional.h"
#include "sim/toolkit/pool.h"
#include "sim/toolkit/random.h"
#include "sim/toolkit/trigonometry.h"
#include "sim/toolkit/variant.h"

namespace lockstep {

template class Angle<16>;
template class BitSet<70>;
template class Fixed<32, 16>;
template class Fixed<64, 32, Overflow::saturate>;
template class FixedString<8>;
template class FixedVector<std::int16_t, 4>;
template class Pool<std::int16_t, 4>;

namespace toolkit_instances {

using Narrow = Fixed<32, 16>;
using Wide = Fixed<64, 32, Overflow::saturate>;

struct Everything {
  Angle<16> angle;
  BitSet<70> bits;
  FibonacciLfsr<15, 3> fibonacci;
  GaloisLfsr<16, 0xB400> galois;
  MsvcRand lcg;
  Narrow narrow;
  std::optional<std::int32_t> optional;
  Pool<std::int16_t, 4> pool;
  TableRandom<4> table;
  FixedString<8> text;
  std::variant<std::int32_t, bool> variant;
  FixedVector<std::int16_t, 4> vector;
  Wide wide;
  Xorshift32 xorshift;
};

template <class Number>
Number calculate(Number a, Angle<16> angle, std::int32_t whole) {
  return sqrt(abs(a * sin<Number>(angle) + a / cos<Number>(angle) - a * whole / whole));
}

char* use_everything(Everything& all, std::int32_t a, std::int32_t b, Rounding rounding,
                     std::span<std::uint8_t> packed, char* json) {
  if (!unpack(packed, all)) return json;
  all.angle += atan2<16>(a, b) * a;
  all.narrow = calculate(Narrow::from(all.wide, rounding), all.angle, a);
  all.wide = calculate(Wide::from_integer(b), all.angle, a);
  all.optional = all.fibonacci.next() ^ all.galois.next() ^ all.lcg.next() ^ all.xorshift.next() ^
                 all.table.next(packed) ^ ihypot(a, b);
  all.variant = wrapping_add(a, b) ^ wrapping_subtract(a, b) ^ wrapping_multiply(a, b) ^
                saturating_add(a, b) ^ saturating_subtract(a, b) ^ saturating_multiply(a, b) ^
                divide(a, b, rounding) ^ floor_modulo(a, b);
  pack(all, packed.data());
  return write_json(all, json);
}

}  // namespace toolkit_instances
}  // namespace lockstep
