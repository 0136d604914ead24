#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "oracle/protocol.h"
#include "sim/frame.h"

namespace lockstep {
class JsonNode;
}

namespace lockstep::target {

/// What the player holds during a tick.
struct Input {
  enum Button : std::uint8_t { left = 1, right = 2, middle = 4 };

  std::bitset<128> keys;  ///< By their place in all_keys().
  /// In pixels. Without one, the mouse stays where it is along that axis.
  std::optional<std::int16_t> x;
  std::optional<std::int16_t> y;
  std::uint8_t buttons = 0;
  bool operator==(const Input&) const = default;
};

/// The command `input`, which a PC's program has without declaring it.
class InputCommand {
 public:
  static constexpr std::string_view kName = "input";
  /// Its Action::command.
  static constexpr std::uint32_t kNumber = UINT32_MAX;

  /// Reads a profile's "input", which may be absent: the keys, places and buttons that `legal`
  /// lists. A mistake is recorded in the node's document.
  [[nodiscard]] static InputCommand read(const JsonNode& node);

  /// Its `hold` is the number of ticks. Otherwise nothing, with `refused` filled in.
  [[nodiscard]] static std::optional<Action> action_for(const Command& command, Reply& refused);
  [[nodiscard]] static Input input_of(const Action& action);

  /// A sample, since any input is accepted.
  [[nodiscard]] const std::vector<Command>& listed() const { return listed_; }

 private:
  std::vector<Command> listed_;
};

}  // namespace lockstep::target
