#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/status.h"
#include "traverse/search/serialiser.h"

namespace lockstep {

/// A binary file of a first line, a version, some encoded values and a checksum.
struct SealedFormat {
  struct Content {
    unsigned version;
    std::string_view body;
  };

  [[nodiscard]] std::string seal(const auto&... values) const {
    Encoder encoder{std::string(magic)};
    encoder(version, values...);
    return with_checksum(encoder.take());
  }
  /// Data loss if it is torn or damaged; bad input if its version is newer.
  [[nodiscard]] absl::StatusOr<Content> open(std::string_view bytes) const;
  [[nodiscard]] static std::string with_checksum(std::string bytes);

  std::string_view magic;
  std::uint32_t version;
};

}  // namespace lockstep
