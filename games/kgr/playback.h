#pragma once

#include <cstdint>

#include "games/kgr/tick.h"

// Reads a recording's input: the end of "Input" in docs/kgr-rules.md.
namespace lockstep::kgr {

class InputReader {
 public:
  InputReader(const Recording& recording, State& state, LevelTick& tick)
      : input_(recording.input), state_(state), at_(state.playback), tick_(tick) {}

  /// Acts on one tick's entries. False if the recording has no more.
  [[nodiscard]] bool read_tick() {
    for (;; ++at_.input_index) {
      const int entry = byte(0);
      if (entry == 0 || entry == code::kEnd || entry == code::kGiveUp) return false;
      if (entry < code::kDirection) {
        point_at_cell();
        return true;
      }
      if (entry == code::kDigRight || entry == code::kDigLeft) {
        state_.started = true;
        tick_.dig(entry == code::kDigRight ? Direction::right : Direction::left);
      } else if (entry <= code::kLastDirection) {
        press(static_cast<std::uint8_t>(entry - code::kDirection));
        return true;
      } else if (entry <= code::kLaptop) {
        at_.control.keyboard = entry == code::kKeyboard;
      } else if (entry <= code::kHoldKeys) {
        at_.control.hold_keys = entry == code::kHoldKeys;
      } else {
        state_.tick_time = static_cast<std::uint8_t>(2 * (entry - code::kSpeed));
      }
    }
  }

 private:
  [[nodiscard]] std::uint8_t byte(std::uint32_t offset) const {
    const std::uint32_t index = at_.input_index + offset;
    return index < input_.size() ? input_[index] : 0;
  }

  void point_at_cell() {
    Control& control = at_.control;
    state_.started |= byte(0) != control.pointer_i || byte(1) != control.pointer_j;
    control.pointer_i = byte(0);
    control.pointer_j = byte(1);
    count_tick(3);
  }

  void press(std::uint8_t key) {
    Control& control = at_.control;
    state_.started |= key != control.direction;
    if (at_.repeats == 0) control.direction = control.key = key;
    count_tick(2);
  }

  // An entry's last byte is its number of ticks, and 0 is played as 1.
  void count_tick(std::uint32_t entry_size) {
    if (at_.repeats == 0) at_.repeats = std::max<std::uint8_t>(byte(entry_size - 1), 1);
    if (--at_.repeats == 0) at_.input_index += entry_size;
  }

  const std::vector<std::uint8_t>& input_;
  State& state_;
  Playback& at_;
  LevelTick& tick_;
};

}  // namespace lockstep::kgr
