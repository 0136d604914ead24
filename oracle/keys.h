#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace lockstep {

/// A key of a PC's keyboard, with the American layout.
struct KeyboardKey {
  std::string name;
  std::uint16_t symbol;  ///< As SDL 1.2 and libretro number it; below 128, its character.
};

[[nodiscard]] std::span<const KeyboardKey> all_keys();
/// In the same order.
[[nodiscard]] std::span<const std::string> key_names();

}  // namespace lockstep
