#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace lockstep {

using Rgba = std::array<std::uint8_t, 4>;
inline constexpr Rgba kWhite = {255, 255, 255, 255};

struct Image {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::vector<Rgba> pixels;  ///< Row by row from the top; alpha is not premultiplied.
};

/// The bytes of an 8-bit RGBA PNG. The image must not be empty.
[[nodiscard]] std::string encode_png(const Image& image);

}  // namespace lockstep
