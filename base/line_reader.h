#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace lockstep {

inline constexpr std::size_t kMaxLineBytes = std::size_t{64} << 20;
/// The most that a stream may announce for itself.
inline constexpr std::size_t kLongestDeclaredLine = std::size_t{2} << 30;

/// Splits a stream into lines, in memory bounded by the longest one. LF and CRLF both end a line,
/// the last needs neither, and blank lines are skipped.
class LineReader {
 public:
  /// Fills the start of the buffer and returns how much; 0 at the end.
  using Source = std::function<absl::StatusOr<std::size_t>(std::span<char>)>;

  /// Reads the file through TextSource.
  static absl::StatusOr<LineReader> open(const std::string& path);
  LineReader(std::string name, Source source);

  /// Raises the limit of a line, if this is more.
  void allow_lines_of(std::size_t bytes) { limit_ = bytes > limit_ ? bytes : limit_; }

  /// The next line, valid until the next call. False at the end, or on an error: see status().
  [[nodiscard]] bool next(std::string_view& line);
  /// What has been read from the source and not yet returned.
  [[nodiscard]] std::string_view unread() const { return {buffer_.data() + begin_, end_ - begin_}; }
  /// Takes the next bytes, whatever lines they hold. Fewer than fit means the end, or an error.
  [[nodiscard]] std::size_t take(std::span<char> room);
  /// Returns bytes that were taken last.
  void put_back(std::string_view bytes);
  /// Counts lines that were taken and kept.
  void count_lines(std::size_t count) { line_number_ += count; }
  [[nodiscard]] const absl::Status& status() const { return status_; }

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Of the line last returned, from 1.
  [[nodiscard]] std::size_t line_number() const { return line_number_; }
  /// Whether the line last returned had a line ending.
  [[nodiscard]] bool line_was_ended() const { return line_was_ended_; }
  /// "NAME:LINE: byte N", for the line last returned.
  [[nodiscard]] std::string place(std::size_t byte = 1) const;

 private:
  bool refill();
  std::size_t read_source(std::span<char> room);

  std::string name_;
  Source source_;
  std::vector<char> buffer_;
  std::size_t limit_ = kMaxLineBytes;
  std::size_t begin_ = 0;
  std::size_t scanned_ = 0;
  std::size_t end_ = 0;
  std::size_t line_number_ = 0;
  bool line_was_ended_ = true;
  bool exhausted_ = false;
  absl::Status status_;
};

}  // namespace lockstep
