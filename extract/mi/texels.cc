#include "extract/mi/texels.h"

#include "base/cat.h"

namespace lockstep::mi {
namespace {

// `count` bits of the value from bit `low` up, repeated to fill a byte.
std::uint8_t widened(std::uint32_t value, unsigned low, unsigned count) {
  unsigned byte = (value >> low & ((1U << count) - 1)) << (8 - count);
  for (unsigned filled = count; filled < 8; filled *= 2) byte |= byte >> filled;
  return static_cast<std::uint8_t>(byte);
}

std::uint32_t texel_in(std::string_view row, std::size_t x, unsigned bits) {
  if (bits == 4) return static_cast<std::uint8_t>(row[x / 2]) >> (x % 2 == 0 ? 4 : 0) & 15;
  std::uint32_t value = 0;
  for (const char byte : row.substr(x * bits / 8, bits / 8)) {
    value = value << 8 | static_cast<std::uint8_t>(byte);
  }
  return value;
}

std::optional<Rgba> color_in(const TexelLayout& layout, std::uint32_t value) {
  if (layout.format.kind != TexelFormat::Kind::indexed) return texel_color(layout.format, value);
  const std::uint32_t index = layout.first_index + value;
  if (layout.palette.empty()) return texel_color({TexelFormat::Kind::intensity, 8}, index);
  return index < layout.palette.size() ? layout.palette[index] : std::nullopt;
}

}  // namespace

std::string TexelFormat::name() const {
  constexpr std::array kNames = {"RGBA", "YUV", "CI", "IA", "I"};
  const auto number = static_cast<std::size_t>(kind);
  return number < kNames.size() ? cat(kNames[number], bits) : cat(number, " of ", bits, " bits");
}

bool TexelFormat::is_supported() const {
  if (kind == Kind::rgba) return bits >= 16;
  if (kind == Kind::intensity_alpha) return bits <= 16;
  return (kind == Kind::indexed || kind == Kind::intensity) && bits <= 8;
}

Rgba texel_color(TexelFormat format, std::uint32_t value) {
  const auto part = [value](unsigned low, unsigned count) { return widened(value, low, count); };
  if (format.kind == TexelFormat::Kind::rgba) {
    if (format.bits == 32) return {part(24, 8), part(16, 8), part(8, 8), part(0, 8)};
    return {part(11, 5), part(6, 5), part(1, 5), part(0, 1)};
  }
  if (format.kind == TexelFormat::Kind::intensity_alpha) {
    const unsigned alpha_bits = format.bits == 4 ? 1 : format.bits / 2;
    const std::uint8_t grey = part(alpha_bits, format.bits - alpha_bits);
    return {grey, grey, grey, part(0, alpha_bits)};
  }
  const std::uint8_t grey = part(0, format.bits);
  return {grey, grey, grey, grey};
}

Image read_texels(CheckedReader& file, std::uint64_t offset, const TexelLayout& layout) {
  const unsigned bits = layout.format.bits;
  const std::uint64_t used_bytes = (std::uint64_t{layout.width} * bits + 7) / 8;
  file.require(offset, (layout.height - 1) * layout.row_bytes + used_bytes,
               cat("an image of ", layout.width, "x", layout.height, " ", layout.format.name()));
  Image image{layout.width, layout.height, {}};
  for (std::uint64_t y = 0; y < layout.height && file.ok(); ++y) {
    const std::uint64_t start = offset + y * layout.row_bytes;
    const std::string_view row = file.at(start).bytes(used_bytes);
    for (std::size_t x = 0; x < layout.width && file.ok(); ++x) {
      const std::uint32_t value = texel_in(row, x, bits);
      const std::optional<Rgba> color = color_in(layout, value);
      if (!color) {
        file.fail(start + x * bits / 8, cat("colour index ", layout.first_index + value,
                                            " is out of range: the palette does not hold it"));
      }
      image.pixels.push_back(color.value_or(Rgba{}));
    }
  }
  return image;
}

Image read_font(CheckedReader& file, std::uint64_t offset) {
  return read_texels(file, offset,
                     {.format = {TexelFormat::Kind::intensity_alpha, 4},
                      .width = 800,
                      .height = 8,
                      .row_bytes = 400});
}

}  // namespace lockstep::mi
