#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "oracle/protocol.h"

namespace lockstep {

class JsonNode;

/// All that the player does in one video frame.
struct PadInput {
  static constexpr std::size_t kMaxPads = 4;
  enum class Console : std::uint16_t { none, reset, power };

  std::array<std::uint16_t, kMaxPads> pads{};  ///< A bit for each libretro joypad id.
  Console console = Console::none;
};

/// The arguments of a `press` command.
struct Press {
  static constexpr std::int64_t kMaxHold = 1'000'000;

  PadInput input;
  std::uint32_t hold = 1;
  bool counts_frames = false;
};

/// The libretro joypad id of "a", "left", "l2" and so on.
[[nodiscard]] std::optional<unsigned> joypad_id(std::string_view name);

/// The buttons that a profile offers. Those of later pads are called "p2_a" and so on.
class Pads {
 public:
  /// Reads "pads" and "buttons". `usual` lists the system's buttons, between spaces.
  [[nodiscard]] static Pads read(const JsonNode& profile, std::string_view usual);

  /// A list of button names. A mistake is recorded in the node's document.
  [[nodiscard]] PadInput read_buttons(const JsonNode& list) const;
  /// Nothing, with `refused` filled in, unless this is a valid `press`.
  [[nodiscard]] std::optional<Press> parse(const Command& command, Reply& refused) const;

  [[nodiscard]] unsigned count() const { return count_; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// The profile's name for a button such as "a" or "p2_left" of the joypad, if it offers that.
  [[nodiscard]] std::optional<std::string> name_for(std::string_view joypad_button) const;
  /// Whether there are few enough combinations to list.
  [[nodiscard]] bool can_list() const { return names_.size() <= 16; }
  /// A one-tick press of every combination, counting in binary with the first button lowest.
  [[nodiscard]] std::vector<Command> combinations() const;

 private:
  void add_button(const JsonNode& node, const std::string& name, const std::string& joypad_name);

  unsigned count_ = 1;
  std::vector<std::string> names_;  // Pad by pad.
  std::vector<unsigned> ids_;       // Of one pad.
};

}  // namespace lockstep
