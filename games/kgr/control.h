#pragma once

#include <cstdint>

#include "games/kgr/state.h"

// Where the hero wishes to go: "Input" in docs/kgr-rules.md.
namespace lockstep::kgr {

/// The offset that a held key stands for.
constexpr Place offset_of_key(int key) {
  if (key < code::kFirstDiagonal) {
    return {step_i(static_cast<Direction>(key)), step_j(static_cast<Direction>(key))};
  }
  return {(key & 2) != 0 ? 1 : -1, (key & 1) != 0 ? 1 : -1};
}

constexpr Direction direction_of_offset(Place offset, Moves moves) {
  if (offset.j > 0 && moves.has(Direction::down)) return Direction::down;
  if (offset.j < 0 && moves.has(Direction::up)) return Direction::up;
  return offset.i > 0 ? Direction::right : offset.i < 0 ? Direction::left : Direction::stand;
}

/// `moves` are those of the hero's cell.
constexpr Direction wish_of(Control& control, const Hero& hero, Moves moves) {
  if (!control.keyboard || control.hold_keys) {
    const Place offset = control.keyboard
                             ? offset_of_key(control.key)
                             : Place{control.pointer_i - hero.i, control.pointer_j - hero.j};
    control.direction = static_cast<std::uint8_t>(direction_of_offset(offset, moves));
  }
  const auto wish = static_cast<Direction>(control.direction);
  return wish <= Direction::down ? wish : Direction::stand;
}

}  // namespace lockstep::kgr
