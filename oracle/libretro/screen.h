#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/status.h"

namespace lockstep {

/// The last picture that a core drew. It is black until there is one.
class Screen {
 public:
  /// In the order of libretro's retro_pixel_format.
  enum class Format : std::uint8_t { xrgb1555, xrgb8888, rgb565 };

  void set_format(Format format) { format_ = format; }
  /// Remembers the core's own buffer, which stays as it is until the core runs again.
  void show(const void* pixels, unsigned width, unsigned height, std::size_t pitch);
  void clear() { pixels_ = nullptr; }
  /// Makes this a copy of `other` that does not depend on the core's buffer.
  void keep(const Screen& other);

  [[nodiscard]] absl::StatusOr<std::string> png() const;

 private:
  [[nodiscard]] std::size_t pixel_size() const { return format_ == Format::xrgb8888 ? 4 : 2; }
  void append_rgb(const std::uint8_t* pixel, std::vector<std::uint8_t>& rgb) const;

  Format format_ = Format::xrgb1555;
  const std::uint8_t* pixels_ = nullptr;
  unsigned width_ = 0;
  unsigned height_ = 0;
  std::size_t pitch_ = 0;
  std::vector<std::uint8_t> kept_;
};

}  // namespace lockstep
