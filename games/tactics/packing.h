#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "canonical/state.h"
#include "games/tactics/state.h"

// Packs the records of a state bit by bit, which more than halves what a search stores.
// Their JSON still comes from their declarations.
namespace lockstep::tactics {

inline constexpr unsigned kCoordinateBits = 6;

/// Calls `visit(member, bits)` for each member of a record.
template <class T>
[[gnu::always_inline]] constexpr void visit_bits(T& record, auto visit) {
  using Record = std::remove_const_t<T>;
  const auto visit_tile = [&](auto& tile) {
    visit(tile.x, kCoordinateBits);
    visit(tile.y, kCoordinateBits);
  };
  if constexpr (std::is_same_v<Record, Soldier>) {
    auto& [at, hit_points] = record;
    visit_tile(at);
    visit(hit_points, 2);
  } else if constexpr (std::is_same_v<Record, Guard>) {
    auto& [at, goal, facing, mode, hit_points, leg] = record;
    visit_tile(at);
    visit_tile(goal);
    visit(facing, 2);
    visit(mode, 2);
    visit(hit_points, 2);
    visit(leg, 2);
  } else if constexpr (std::is_same_v<Record, Projectile>) {
    auto& [at, heading, flown, damage, high, hostile] = record;
    visit_tile(at);
    visit(heading, 2);
    visit(flown, 3);
    visit(damage, 2);
    visit(high, 1);
    visit(hostile, 1);
  } else {
    auto& [to, ticks] = record;
    visit_tile(to);
    visit(ticks, 6);
  }
}

template <class Record>
struct BitPackedField : detail::StructField<Record> {
  static constexpr std::size_t kKeyedSize = [] {
    Record record{};
    unsigned total = 0;
    visit_bits(record, [&](auto&, unsigned bits) { total += bits; });
    return (total + 7) / 8;
  }();
  static_assert(kKeyedSize <= sizeof(std::uint32_t));

  [[gnu::always_inline]] static void pack(const Record& record, PackCursor& to) {
    std::uint32_t word = 0;
    unsigned used = 0;
    visit_bits(record, [&](auto member, unsigned bits) {
      word |= static_cast<std::uint32_t>(member) << used;
      used += bits;
    });
    std::uint8_t* const out = to.keyed;
#pragma GCC unroll 4
    for (std::size_t at = 0; at < kKeyedSize; ++at) {
      out[at] = static_cast<std::uint8_t>(word >> (8 * at));
    }
    to.keyed = out + kKeyedSize;
  }

  [[gnu::always_inline]] static bool unpack(Record& record, UnpackCursor& from) {
    std::uint32_t word = 0;
    for (std::size_t at = 0; at < kKeyedSize; ++at)
      word |= std::uint32_t{*from.keyed++} << (8 * at);
    visit_bits(record, [&]<class Member>(Member& member, unsigned bits) {
      member = static_cast<Member>(word & ((1U << bits) - 1));
      word >>= bits;
    });
    return word == 0;
  }
};

}  // namespace lockstep::tactics

namespace lockstep {

template <>
struct Field<tactics::Soldier> : tactics::BitPackedField<tactics::Soldier> {};
template <>
struct Field<tactics::Guard> : tactics::BitPackedField<tactics::Guard> {};
template <>
struct Field<tactics::Projectile> : tactics::BitPackedField<tactics::Projectile> {};
template <>
struct Field<tactics::Order> : tactics::BitPackedField<tactics::Order> {};

/// Refuses saved bytes that would make the rules index past an array.
template <>
struct Field<tactics::State> : detail::StructField<tactics::State> {
  static bool unpack(tactics::State& state, UnpackCursor& from) {
    return StructField::unpack(state, from) && state.selected < state.squad.size() &&
           static_cast<unsigned>(state.facing) < tactics::kFacings &&
           state.outcome <= tactics::Outcome::lost;
  }
};

}  // namespace lockstep
