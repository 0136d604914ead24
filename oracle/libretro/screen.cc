#include "oracle/libretro/screen.h"

#include <png.h>

#include <cstring>

#include "base/cat.h"

namespace lockstep {

void Screen::show(const void* pixels, unsigned width, unsigned height, std::size_t pitch) {
  pixels_ = static_cast<const std::uint8_t*>(pixels);
  width_ = width;
  height_ = height;
  pitch_ = pitch;
}

void Screen::keep(const Screen& other) {
  format_ = other.format_;
  show(nullptr, other.width_, other.height_, other.pitch_);
  if (other.pixels_ == nullptr || height_ == 0) return;
  kept_.assign(other.pixels_, other.pixels_ + (height_ - 1) * pitch_ + width_ * pixel_size());
  pixels_ = kept_.data();
}

void Screen::append_rgb(const std::uint8_t* pixel, std::vector<std::uint8_t>& rgb) const {
  std::uint32_t wide = 0;
  std::uint16_t narrow = 0;
  const bool is_wide = format_ == Format::xrgb8888;
  std::memcpy(is_wide ? static_cast<void*>(&wide) : &narrow, pixel, pixel_size());
  const auto channel = [&](int shift, int bits) {
    const unsigned full = (1U << bits) - 1;
    rgb.push_back(static_cast<std::uint8_t>(((wide | narrow) >> shift & full) * 255 / full));
  };
  const int side_bits = is_wide ? 8 : 5;
  const int green_bits = format_ == Format::rgb565 ? 6 : side_bits;
  channel(side_bits + green_bits, side_bits);
  channel(side_bits, green_bits);
  channel(0, side_bits);
}

absl::StatusOr<std::string> Screen::png() const {
  std::vector<std::uint8_t> rgb;
  for (std::size_t y = 0; pixels_ != nullptr && y < height_; ++y) {
    for (std::size_t x = 0; x < width_; ++x)
      append_rgb(pixels_ + y * pitch_ + x * pixel_size(), rgb);
  }
  rgb.resize(std::size_t{3} * width_ * height_);
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width_;
  image.height = height_;
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, 0, rgb.data(), 0, nullptr) == 0) {
    return runtime_failure(cat("the screen cannot be written as a PNG: ", image.message));
  }
  file.resize(size);
  return file;
}

}  // namespace lockstep
