#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "evidence/import_result.h"
#include "extract/shared/image.h"

namespace lockstep::lhx {

inline constexpr std::string_view kArchiveMagic = "EALIB";

struct Member {
  enum class Method : std::uint8_t { stored = 0, lzss = 1, picture = 3, implode = 4 };

  [[nodiscard]] std::string method_name() const;

  std::string name;
  Method method = Method::stored;
  ByteRange stored;
  /// If this is ok, the name is safe to use as a file name and no earlier member has it.
  absl::Status status;
  /// Unpacked; a picture's are as stored.
  std::string bytes;
  /// A picture's colour indices, as greys from black to white: its palette is unknown.
  std::optional<Image> picture;
};

/// Reads a .LIB with a little-endian reader. A bad table is an error; a bad member only has one.
absl::StatusOr<Imported<std::vector<Member>>> read_archive(CheckedReader& lib);

}  // namespace lockstep::lhx
