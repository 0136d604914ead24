#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "evidence/checked_reader.h"
#include "extract/shared/image.h"

namespace lockstep::mi {

struct TexelFormat {
  enum class Kind : std::uint8_t { rgba, yuv, indexed, intensity_alpha, intensity };

  /// "RGBA16", "CI4" and so on.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool is_supported() const;
  auto operator<=>(const TexelFormat&) const = default;

  Kind kind = Kind::rgba;
  unsigned bits = 16;
};

/// Where an image lies in a file, and how to read it.
struct TexelLayout {
  auto operator<=>(const TexelLayout&) const = default;

  TexelFormat format;
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::uint64_t row_bytes = 0;
  /// For indexed texels: what to add to each, and the colours as far as they are loaded. Without
  /// any, an index is shown as an intensity.
  unsigned first_index = 0;
  std::vector<std::optional<Rgba>> palette;
};

/// One texel of a supported format, widened to 8 bits a channel.
[[nodiscard]] Rgba texel_color(TexelFormat format, std::uint32_t value);

/// The format must be supported. A fault is left in the reader.
[[nodiscard]] Image read_texels(CheckedReader& file, std::uint64_t offset,
                                const TexelLayout& layout);

/// The game's 800x8 IA4 font sheet.
[[nodiscard]] Image read_font(CheckedReader& file, std::uint64_t offset);

}  // namespace lockstep::mi
