#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "oracle/libretro/system.h"
#include "oracle/protocol.h"

namespace lockstep {

class JsonNode;

/// All that the player does in one video frame.
struct PadInput {
  static constexpr std::size_t kMaxPads = 4;
  static constexpr std::size_t kAxes = 12;
  enum class Console : std::uint16_t { none, reset, power };
  using Bits = std::array<std::uint16_t, kMaxPads>;

  [[nodiscard]] bool holds_key(unsigned symbol) const {
    return symbol < 16 * keys.size() && (keys[symbol / 16] >> symbol % 16 & 1) != 0;
  }
  /// Whether it uses anything but the pads' buttons and the console's.
  [[nodiscard]] bool uses_devices() const { return *this != PadInput{pads, console}; }
  bool operator==(const PadInput&) const = default;

  Bits pads{};  ///< A bit for each libretro joypad id.
  Console console = Console::none;
  Bits device_buttons{};                                         ///< As in device_buttons().
  std::array<std::array<std::int16_t, kAxes>, kMaxPads> axes{};  ///< As in device_axes().
  std::array<std::uint16_t, 21> keys{};                          ///< A bit for each key's symbol.
};

/// A button or an axis of a device, with the numbers by which a core asks for it.
struct DeviceControl {
  enum class Unit : std::uint8_t { plain, column, row };

  std::string_view name;
  DeviceKind kind;
  unsigned id;
  unsigned index = 0;
  Unit unit = Unit::plain;
};

[[nodiscard]] std::span<const DeviceControl> device_buttons();
[[nodiscard]] std::span<const DeviceControl, PadInput::kAxes> device_axes();

/// The arguments of a `press` command.
struct Press {
  static constexpr std::int64_t kMaxHold = 1'000'000;

  PadInput input;
  std::uint32_t hold = 1;
  bool counts_frames = false;
};

/// The libretro joypad id of "a", "left", "l2" and so on.
[[nodiscard]] std::optional<unsigned> joypad_id(std::string_view name);

/// The buttons, axes and keys that a profile offers. Those of later ports are called "p2_a" and so
/// on.
class Pads {
 public:
  struct Port {
    DeviceKind kind = DeviceKind::pad;
    std::string device;  ///< The core's name for what is plugged in; empty for the usual one.
    std::string place;
    bool has_pad = false;
  };

  /// Reads "devices", "pads", "buttons", "axes" and "keyboard".
  [[nodiscard]] static Pads read(const JsonNode& profile, const ConsoleSystem& system,
                                 bool has_console_names);

  /// Reads "buttons", "axes" and "keys". A mistake is recorded in the node's document.
  [[nodiscard]] PadInput read_input(const JsonNode& node) const;
  /// Nothing, with `refused` filled in, unless this is a valid `press`.
  [[nodiscard]] std::optional<Press> parse(const Command& command, Reply& refused) const;

  /// How many ports there are up to the last pad.
  [[nodiscard]] unsigned count() const;
  [[nodiscard]] const std::vector<Port>& ports() const { return ports_; }
  [[nodiscard]] bool has_keyboard() const { return has_keyboard_; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] const std::vector<std::string>& axis_names() const { return axis_names_; }
  /// The profile's name for a button such as "a" or "p2_left" of the joypad, if it offers that.
  [[nodiscard]] std::optional<std::string> name_for(std::string_view joypad_button) const;
  /// The names of the buttons that the input holds and of the axes that it moves.
  [[nodiscard]] std::vector<std::string> names_in(const PadInput& input) const;
  /// The joypad ids of all the console's buttons, as bits.
  [[nodiscard]] std::uint16_t console_bits() const;
  /// Those of the offered buttons that have the name of another button of the console.
  [[nodiscard]] std::uint16_t misnamed_bits() const { return misnamed_bits_; }

  /// Whether there are few enough combinations to list.
  [[nodiscard]] bool can_list() const { return combination_count() <= 1U << 16; }
  /// A one-tick press of every combination, counting in binary with the first button lowest.
  [[nodiscard]] std::vector<Command> combinations() const;
  /// The axes, and the keyboard, that can be used but are in no combination.
  [[nodiscard]] std::vector<std::string> unlisted() const;

 private:
  struct Button {
    unsigned port = 0;
    unsigned bit = 0;
    bool is_on_device = false;
    bool operator==(const Button&) const = default;
  };
  struct Axis {
    unsigned port = 0;
    unsigned slot = 0;
    std::vector<std::int16_t> listed;
  };

  void read_ports(const JsonNode& profile, const ConsoleSystem& system);
  void read_buttons(const JsonNode& node, unsigned port);
  void add_button(const JsonNode& node, unsigned port, const std::string& name,
                  const std::string& meaning);
  void read_axes(const JsonNode& node);
  [[nodiscard]] std::int16_t read_position(const JsonNode& node, const Axis& axis) const;
  [[nodiscard]] std::optional<unsigned> console_id(std::string_view name) const;
  [[nodiscard]] double combination_count() const;

  std::vector<std::pair<std::string, unsigned>> console_buttons_;
  bool has_console_names_ = true;
  std::uint16_t misnamed_bits_ = 0;
  std::vector<Port> ports_;
  std::vector<std::string> names_;  // Port by port.
  std::vector<Button> buttons_;
  std::vector<std::string> axis_names_;
  std::vector<Axis> axes_;
  bool has_keyboard_ = false;
  std::vector<std::string> listed_keys_;
};

}  // namespace lockstep
