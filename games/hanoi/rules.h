#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>

#include "canonical/field.h"
#include "sim/game.h"

namespace lockstep::hanoi {

inline constexpr unsigned kPegs = 4;
inline constexpr unsigned kMaxDiscs = 16;

/// The peg of each disc, smallest first, in two bits each. Discs not in play stay on peg 0.
class DiscPlaces {
 public:
  [[nodiscard]] unsigned peg_of(unsigned disc) const { return bits_ >> (2 * disc) & 3; }

  /// The smallest disc on the peg; kMaxDiscs if there is none.
  [[nodiscard]] unsigned top_of(unsigned peg) const {
    constexpr std::uint32_t kLowBits = 0x55555555;
    const std::uint32_t elsewhere = bits_ ^ (peg * kLowBits);
    return static_cast<unsigned>(std::countr_zero(~(elsewhere | elsewhere >> 1) & kLowBits)) / 2;
  }

  void move_top(unsigned from, unsigned to) { bits_ ^= (from ^ to) << (2 * top_of(from)); }

 private:
  friend struct Field<DiscPlaces>;
  std::uint32_t bits_ = 0;
};

/// Towers of Hanoi on four pegs, with no goal: n discs give 4^n states.
class Hanoi {
 public:
  struct State {
    DiscPlaces pegs;
  };
  enum class Command { move };

  static constexpr std::size_t kMaxActions = 6;
  static constexpr std::string_view kDescription = R"({
    "game": "hanoi",
    "build": "1",
    "scenarios": ["4x1", "4x2", "4x3", "4x4", "4x5", "4x6", "4x7", "4x8",
                  "4x9", "4x10", "4x11", "4x12", "4x13", "4x14", "4x15", "4x16"],
    "commands": [{"name": "move", "args": [{"name": "from", "min": 0, "max": 3},
                                           {"name": "to", "min": 0, "max": 3}]}]
  })";

  explicit Hanoi(unsigned discs) : discs_(discs) {}
  static std::optional<Hanoi> load(const Scenario& scenario, std::string& error);

  [[nodiscard]] State reset(std::uint64_t /*seed*/) const { return {}; }

  /// Between each two pegs, the smaller top disc can move.
  void legal(const State& state, ActionList& actions) const {
    const std::array<unsigned, kPegs> tops = {state.pegs.top_of(0), state.pegs.top_of(1),
                                              state.pegs.top_of(2), state.pegs.top_of(3)};
#pragma GCC unroll 6
    for (const auto& [a, b] : kPegPairs) {
      // Arithmetic, because no processor can predict which way a move goes.
      const unsigned from = a + (b - a) * (tops[b] < tops[a]);
      if (std::min(tops[a], tops[b]) < discs_) actions.add(Command::move, from, a + b - from);
    }
  }

  static constexpr bool kListsOnlyAccepted = true;
  [[nodiscard]] bool accepts(const State& state, const Action& action) const {
    const auto from = static_cast<unsigned>(action.args[0]);
    const auto to = static_cast<unsigned>(action.args[1]);
    return action.command == 0 && from < kPegs && to < kPegs && state.pegs.top_of(from) < discs_ &&
           state.pegs.top_of(from) < state.pegs.top_of(to);
  }

  void apply_action(State& state, const Action& action, Events& /*events*/) const {
    state.pegs.move_top(static_cast<unsigned>(action.args[0]),
                        static_cast<unsigned>(action.args[1]));
  }

 private:
  static constexpr unsigned kPegPairs[][2] = {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}};

  unsigned discs_;
};

}  // namespace lockstep::hanoi

template <>
struct lockstep::Field<lockstep::hanoi::DiscPlaces> : PlainField<4, 2 * hanoi::kMaxDiscs + 1> {
  template <bool WithHidden>
  static char* write(hanoi::DiscPlaces places, char* out) {
    for (unsigned disc = 0; disc < hanoi::kMaxDiscs; ++disc) {
      *out++ = disc == 0 ? '[' : ',';
      *out++ = static_cast<char>('0' + places.peg_of(disc));
    }
    return write_literal("]", out);
  }
  static void pack(hanoi::DiscPlaces places, PackCursor& to) {
    Field<std::uint32_t>::pack(places.bits_, to);
  }
  static bool unpack(hanoi::DiscPlaces& places, UnpackCursor& from) {
    return Field<std::uint32_t>::unpack(places.bits_, from);
  }
};
