#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/status.h"
#include "base/text/text_decoder.h"

namespace lockstep {

/// A text file's content as a stream of UTF-8. Every text format is read through this, so each
/// may be compressed, start with a byte order mark, or be in any Unicode form.
class TextSource {
 public:
  /// "-" is standard input.
  static absl::StatusOr<TextSource> open(const std::string& path);
  /// The whole text of a file that has been read, or was in an archive.
  static absl::StatusOr<std::string> decode(std::string_view bytes, const std::string& name);

  /// Fills the start of `buffer` and returns how much; 0 at the end.
  absl::StatusOr<std::size_t> read(std::span<char> buffer);
  absl::StatusOr<std::string> read_all(std::size_t max_bytes);

 private:
  class Bytes;
  static absl::StatusOr<TextSource> start(std::shared_ptr<Bytes> file);

  std::shared_ptr<Bytes> file_;
  std::optional<TextDecoder> decoder_;
  std::string decoded_;
};

}  // namespace lockstep
