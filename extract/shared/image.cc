#include "extract/shared/image.h"

#include <png.h>

#include "base/check.h"

namespace lockstep {

std::string encode_png(const Image& image) {
  LOCKSTEP_CHECK(image.pixels.size() == std::size_t{image.width} * image.height);
  png_image header{};
  header.version = PNG_IMAGE_VERSION;
  header.width = image.width;
  header.height = image.height;
  header.format = PNG_FORMAT_RGBA;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
  std::string bytes(size, '\0');
  const int written =
      png_image_write_to_memory(&header, bytes.data(), &size, 0, image.pixels.data(), 0, nullptr);
  LOCKSTEP_CHECK(written != 0);
  bytes.resize(size);
  return bytes;
}

}  // namespace lockstep
