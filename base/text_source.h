#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "base/status.h"

namespace lockstep {

/// A text file's content as a stream of UTF-8. Every text format is read through this, so each
/// may be gzip-compressed, start with a byte order mark, or be UTF-16 in either byte order.
class TextSource {
 public:
  /// "-" is standard input.
  static absl::StatusOr<TextSource> open(const std::string& path);

  /// Fills the start of `buffer` and returns how much; 0 at the end.
  absl::StatusOr<std::size_t> read(std::span<char> buffer);
  /// The text has at least this many bytes, going by the file's size.
  [[nodiscard]] std::size_t least_size() const;

 private:
  class Bytes;
  struct Close {
    void operator()(Bytes* file) const;
  };
  enum class Encoding { utf8, utf16_little, utf16_big };

  absl::Status detect_encoding();
  absl::Status decode_utf16();

  std::string path_;
  std::unique_ptr<Bytes, Close> file_;
  Encoding encoding_ = Encoding::utf8;
  std::string undecoded_;
  std::string decoded_;
  std::size_t decoded_lines_ = 0;
};

}  // namespace lockstep
