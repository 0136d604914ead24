#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "canonical/field.h"
#include "sim/game.h"

namespace lockstep::pegs {

/// Boards lie within a square of this side.
inline constexpr int kSide = 7;

/// A set of holes, a byte for each row. The spare column stops a jump from wrapping round.
struct Holes {
  [[nodiscard]] static constexpr std::uint64_t at(int x, int y) {
    return std::uint64_t{1} << (8 * y + x);
  }

  std::uint64_t bits = 0;
};

/// Peg solitaire: a peg jumps over a neighbour into an empty hole, and the neighbour is taken. The
/// game is won with one peg left, in the goal hole. A dead end is still running.
class Pegs {
 public:
  struct State {
    Holes pegs;
  };
  enum class Command { jump };

  static constexpr std::size_t kMaxActions = 4 * kSide * kSide;
  static constexpr std::string_view kDescription = R"({
    "game": "pegs",
    "build": "1",
    "scenarios": ["english", "4x4", "4x6", "5x5"],
    "commands": [{"name": "jump", "args": [
      {"name": "x", "min": 0, "max": 6},
      {"name": "y", "min": 0, "max": 6},
      {"name": "direction", "type": "choice", "of": ["up", "down", "left", "right"]}]}]
  })";

  Pegs(Holes board, Holes vacancy, Holes goal) : board_(board), vacancy_(vacancy), goal_(goal) {}
  static std::optional<Pegs> load(const Scenario& scenario, std::string& error);
  [[nodiscard]] std::string describe() const;

  [[nodiscard]] State reset(std::uint64_t /*seed*/) const {
    return {{board_.bits & ~vacancy_.bits}};
  }

  [[nodiscard]] GameStatus status(const State& state) const {
    return state.pegs.bits == goal_.bits ? GameStatus::won : GameStatus::running;
  }

  void legal(const State& state, ActionList& actions) const {
    for (std::size_t direction = 0; direction < kSteps.size(); ++direction) {
      for (std::uint64_t rest = jumpers(state, kSteps[direction]); rest != 0; rest &= rest - 1) {
        const int hole = std::countr_zero(rest);
        actions.add(Command::jump, hole % 8, hole / 8, direction);
      }
    }
  }

  void apply_action(State& state, const Action& action, Events& /*events*/) const {
    const std::uint64_t from = Holes::at(action.args[0], action.args[1]);
    const int step = kSteps[static_cast<std::size_t>(action.args[2])];
    state.pegs.bits ^= from | std::rotl(from, step) | std::rotl(from, 2 * step);
  }

 private:
  /// How far each direction moves a hole's bit.
  static constexpr std::array<int, 4> kSteps = {-8, 8, -1, 1};

  [[nodiscard]] std::uint64_t jumpers(const State& state, int step) const {
    const std::uint64_t pegs = state.pegs.bits;
    return pegs & std::rotr(pegs, step) & std::rotr(board_.bits & ~pegs, 2 * step);
  }

  Holes board_;
  Holes vacancy_;
  Holes goal_;
};

}  // namespace lockstep::pegs

/// In JSON, a list of {"x","y"} in reading order. Packed, the seven rows.
template <>
struct lockstep::Field<lockstep::pegs::Holes>
    : PlainField<pegs::kSide, 2 + 14 * pegs::kSide * pegs::kSide> {
  template <bool WithHidden>
  static char* write(pegs::Holes holes, char* out) {
    *out++ = '[';
    for (std::uint64_t rest = holes.bits; rest != 0; rest &= rest - 1) {
      out = write_literal(rest == holes.bits ? R"({"x":)" : R"(,{"x":)", out);
      *out++ = static_cast<char>('0' + std::countr_zero(rest) % 8);
      out = write_literal(R"(,"y":)", out);
      *out++ = static_cast<char>('0' + std::countr_zero(rest) / 8);
      *out++ = '}';
    }
    return write_literal("]", out);
  }

  static void pack(pegs::Holes holes, PackCursor& to) {
    Field<std::uint32_t>::pack(static_cast<std::uint32_t>(holes.bits), to);
    Field<std::uint16_t>::pack(static_cast<std::uint16_t>(holes.bits >> 32), to);
    Field<std::uint8_t>::pack(static_cast<std::uint8_t>(holes.bits >> 48), to);
  }

  static bool unpack(pegs::Holes& holes, UnpackCursor& from) {
    std::uint32_t top = 0;
    std::uint16_t middle = 0;
    std::uint8_t bottom = 0;
    Field<std::uint32_t>::unpack(top, from);
    Field<std::uint16_t>::unpack(middle, from);
    Field<std::uint8_t>::unpack(bottom, from);
    holes.bits = top | std::uint64_t{middle} << 32 | std::uint64_t{bottom} << 48;
    return (holes.bits & 0x80808080808080) == 0;
  }
};
