#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

namespace lockstep {

/// What is plugged into a port.
enum class DeviceKind : std::uint8_t { pad, analog, mouse, lightgun, pointer, none };

/// What a core does not say about its console.
struct ConsoleSystem {
  [[nodiscard]] static std::span<const ConsoleSystem> all();

  std::string_view name;
  /// Between spaces: NAME, or NAME=JOYPAD_NAME where libretro's joypad calls it otherwise.
  std::string_view buttons;
  std::string_view pointer;
  /// Where the core's plain RAM is, and the most of it that lies there in one piece.
  std::uint64_t ram_address = 0;
  std::uint64_t ram_size = UINT64_MAX;
  /// From a mirror to the address that it repeats.
  std::uint64_t (*fold)(std::uint64_t address) = [](std::uint64_t address) { return address; };
  /// Cores keep its memory as words of this many bytes, in the host's order.
  unsigned word_size = 1;
  /// BANK:OFFSET is OFFSET plus BANK shifted by this much; 0 if banks share their addresses.
  unsigned bank_shift = 0;
  DeviceKind first_device = DeviceKind::pad;
  /// From the first address up to the second, hardware follows the pad without the game's help.
  std::pair<std::uint64_t, std::uint64_t> pad_registers{};
};

}  // namespace lockstep
