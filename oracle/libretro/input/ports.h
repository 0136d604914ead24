#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "oracle/libretro/caveat_file.h"
#include "oracle/libretro/core_options.h"

struct retro_controller_info;

namespace lockstep {

/// A console's ports. They give the core the input of each frame, and tell the user of any input
/// that cannot have reached the game.
class Ports {
 public:
  using KeyListener = void (*)(bool down, unsigned symbol, std::uint32_t character,
                               std::uint16_t modifiers);

  Ports(const LibretroProfile& profile, CaveatFile& caveats)
      : profile_(profile), caveats_(caveats) {}

  /// Takes the core's list of what fits each port, which ends with a null entry.
  void declare(const retro_controller_info* ports);
  void set_key_listener(KeyListener listener) { key_listener_ = listener; }
  /// The libretro device to plug into each port.
  [[nodiscard]] absl::StatusOr<std::vector<unsigned>> choose_devices(const std::string& core) const;
  void describe_core(const std::string& core, const CoreOptions& options, unsigned width,
                     unsigned height);

  /// Why the input cannot be given; empty if it can.
  [[nodiscard]] std::string fault_in(const PadInput& input) const;
  /// Begins a frame.
  void hold(const PadInput& input);
  [[nodiscard]] const PadInput& held() const { return input_; }
  /// As retro_input_state_t.
  std::int16_t answer(unsigned port, unsigned device, unsigned index, unsigned id);
  /// Whether the core has asked for any input since the frame began.
  [[nodiscard]] bool was_asked() const { return was_asked_; }
  /// A frame with this input has become part of the run. `frame` counts from its start, if known.
  void account_for(const PadInput& input, std::optional<std::uint64_t> frame);

 private:
  struct Choice {
    std::string name;
    unsigned device = 0;
  };

  [[nodiscard]] std::optional<unsigned> find_choice(std::size_t port, std::string_view name) const;
  [[nodiscard]] std::optional<unsigned> find_choice(std::size_t port, DeviceKind kind) const;
  [[nodiscard]] absl::StatusOr<unsigned> choose_device(std::size_t port) const;
  [[nodiscard]] std::optional<unsigned> four_player_adapter(std::size_t port) const;
  std::int16_t answer_for_pad(unsigned port, unsigned id);
  std::int16_t answer_for_device(unsigned port, DeviceKind kind, unsigned index, unsigned id);
  void report_unread();

  const LibretroProfile& profile_;
  CaveatFile& caveats_;
  std::vector<std::vector<Choice>> choices_;
  KeyListener key_listener_ = nullptr;
  std::string core_;
  std::optional<std::string>
      advice_on_opposites_;  // Set if the core drops them, until it is given.
  unsigned width_ = 0;
  unsigned height_ = 0;

  PadInput input_;
  bool was_asked_ = false;
  // These mark controls with a set bit, or with a position of 1.
  PadInput asked_;
  PadInput unread_;
  PadInput reported_;
};

}  // namespace lockstep
