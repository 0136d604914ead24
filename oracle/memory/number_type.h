#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace lockstep {

/// Holds every signed and every unsigned 64-bit integer.
__extension__ using WideInteger = __int128;

/// How a number is stored, spelled as in stable-retro: order, format, width, such as "<i2".
struct NumberType {
  enum class Order : std::uint8_t { little, big, big_of_little, little_of_big };
  enum class Format : std::uint8_t { unsigned_binary, signed_binary, decimal, digits, floating };
  static constexpr std::size_t kMaxWidth = 8;

  /// Also takes the IEEE floats "f4" and "f8", which stable-retro lacks.
  [[nodiscard]] static std::optional<NumberType> parse(std::string_view spelling);

  /// `bytes` has `width` bytes. A float gives its bits.
  [[nodiscard]] WideInteger decode(std::span<const std::uint8_t> bytes) const;
  /// The reverse; what does not fit wraps around.
  void encode(WideInteger number, std::span<std::uint8_t> bytes) const;

  Order order = Order::little;
  Format format = Format::unsigned_binary;
  std::uint8_t width = 1;
};

}  // namespace lockstep
