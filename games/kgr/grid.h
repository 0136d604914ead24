#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "canonical/field.h"

namespace lockstep::kgr {

inline constexpr int kColumns = 28;
inline constexpr int kRows = 20;
inline constexpr int kCells = kColumns * kRows;

/// Each is the letter that the original keeps for it.
enum class Cell : std::uint8_t {
  free = ' ',
  brick = 'M',
  concrete = 'X',
  false_brick = 'F',
  ladder = 'H',
  bar = 'T',
  gold = 'N',
  hole = 'O',
  used_hole = 'U',
  damaged = 0,  ///< The last cell of one recording. It is open, but not free.
};

enum class Direction : std::uint8_t { stand, right, left, up, down };

constexpr std::array<std::string_view, 5> enum_names(Direction) {
  return {"stand", "right", "left", "up", "down"};
}

constexpr int step_i(Direction way) {
  return way == Direction::right ? 1 : way == Direction::left ? -1 : 0;
}
constexpr int step_j(Direction way) {
  return way == Direction::down ? 1 : way == Direction::up ? -1 : 0;
}

/// A set of directions; it has `stand` if a runner can stand in the cell.
class Moves {
 public:
  [[nodiscard]] constexpr bool has(Direction way) const { return (bits_ & bit(way)) != 0; }
  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }
  /// Whether a runner that nobody carries falls here.
  [[nodiscard]] constexpr bool in_the_air() const { return !empty() && !has(Direction::stand); }

  constexpr Moves& set(Direction way, bool possible = true) {
    bits_ = possible ? bits_ | bit(way) : bits_ & ~bit(way);
    return *this;
  }

 private:
  static constexpr unsigned bit(Direction way) { return 1U << (static_cast<unsigned>(way) & 7U); }

  unsigned bits_ = 0;
};

constexpr bool is_solid(Cell cell) {
  return cell == Cell::brick || cell == Cell::concrete || cell == Cell::used_hole;
}
constexpr bool is_open(Cell cell) { return !is_solid(cell) && cell != Cell::false_brick; }
constexpr bool gives_a_hold(Cell cell) { return cell == Cell::ladder || cell == Cell::bar; }

/// Columns and rows count from 1. In a state it is a list of rows, each a string.
class Grid {
 public:
  [[nodiscard]] constexpr Cell at(int i, int j) const {
    return contains(i, j) ? cells_[index(i, j)] : Cell::concrete;
  }

  constexpr void set(int i, int j, Cell cell) {
    if (contains(i, j)) cells_[index(i, j)] = cell;
  }

  [[nodiscard]] constexpr Moves moves(int i, int j) const {
    const Cell here = at(i, j);
    if (is_solid(here)) return {};
    const Cell below = at(i, j + 1);
    return Moves()
        .set(Direction::stand, gives_a_hold(here) || is_solid(below) || below == Cell::ladder)
        .set(Direction::right, is_open(at(i + 1, j)))
        .set(Direction::left, is_open(at(i - 1, j)))
        .set(Direction::up, here == Cell::ladder && is_open(at(i, j - 1)))
        .set(Direction::down, !is_solid(below));
  }

 private:
  friend struct Field<Grid>;

  static constexpr bool contains(int i, int j) {
    return i >= 1 && i <= kColumns && j >= 1 && j <= kRows;
  }
  static constexpr std::size_t index(int i, int j) { return (j - 1) * kColumns + i - 1; }

  std::array<Cell, kCells> cells_{};
};

}  // namespace lockstep::kgr

namespace lockstep {

template <>
struct Field<kgr::Grid> : PlainField<kgr::kCells, kgr::kCells + 3 * kgr::kRows + 8> {
  template <bool WithHidden>
  static char* write(const kgr::Grid& grid, char* out) {
    out = write_literal("[\"", out);
    for (std::size_t first = 0; first < kgr::kCells; first += kgr::kColumns) {
      std::memcpy(out, &grid.cells_[first], kgr::kColumns);
      out = write_literal("\",\"", out + kgr::kColumns);
    }
    if (grid.cells_.back() == kgr::Cell::damaged) return write_literal(R"(\u0000"])", out - 4);
    return write_literal("]", out - 2);
  }

  static void pack(const kgr::Grid& grid, PackCursor& to) {
    std::memcpy(to.keyed, grid.cells_.data(), kgr::kCells);
    to.keyed += kgr::kCells;
  }

  static bool unpack(kgr::Grid& grid, UnpackCursor& from) {
    std::memcpy(grid.cells_.data(), from.keyed, kgr::kCells);
    from.keyed += kgr::kCells;
    std::uint16_t strange = 0;
    for (const kgr::Cell cell : grid.cells_) {
      const auto letter = static_cast<std::uint8_t>(static_cast<std::uint8_t>(cell) - 'A');
      strange += static_cast<int>(cell != kgr::Cell::free) & static_cast<int>(letter > 'Z' - 'A');
    }
    return strange == (grid.cells_.back() == kgr::Cell::damaged ? 1 : 0);
  }
};

}  // namespace lockstep
