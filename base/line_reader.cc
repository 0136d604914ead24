#include "base/line_reader.h"

#include <algorithm>
#include <cstring>
#include <memory>

#include "base/cat.h"
#include "base/text/text_source.h"

namespace lockstep {

absl::StatusOr<LineReader> LineReader::open(const std::string& path) {
  LOCKSTEP_ASSIGN(TextSource opened, TextSource::open(path));
  auto source = std::make_shared<TextSource>(std::move(opened));
  return LineReader(path, [source](std::span<char> buffer) { return source->read(buffer); });
}

LineReader::LineReader(std::string name, Source source)
    : name_(std::move(name)), source_(std::move(source)), buffer_(std::size_t{1} << 17) {}

bool LineReader::next(std::string_view& line) {
  while (true) {
    const void* newline = std::memchr(buffer_.data() + scanned_, '\n', end_ - scanned_);
    if (newline == nullptr) {
      scanned_ = end_;
      if (refill()) continue;
      if (!status_.ok() || begin_ == end_) return false;
    }
    line_was_ended_ = newline != nullptr;
    const char* start = buffer_.data() + begin_;
    const char* stop = line_was_ended_ ? static_cast<const char*>(newline) : buffer_.data() + end_;
    line = {start, stop};
    begin_ = scanned_ = begin_ + line.size() + (line_was_ended_ ? 1 : 0);
    ++line_number_;
    if (line.ends_with('\r')) line.remove_suffix(1);
    // Joining two files leaves a mark, and so may a peer.
    if (!line.starts_with('{')) line = without_byte_order_mark(line);
    if (!line.empty() && (line[0] > ' ' || line.find_first_not_of(" \t\r") < line.size())) {
      return true;
    }
  }
}

bool LineReader::refill() {
  if (exhausted_) return false;
  if (begin_ > 0) {
    std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    scanned_ = end_ = end_ - begin_;
    begin_ = 0;
  }
  if (end_ > limit_) {
    status_ = bad_input(cat(name_, ":", line_number_ + 1, ": byte ", end_,
                            ": the line is longer than the limit of ", limit_ >> 20, " MiB"));
    exhausted_ = true;
    return false;
  }
  if (end_ == buffer_.size()) buffer_.resize(std::min(2 * end_, limit_ + 1));
  end_ += read_source(std::span(buffer_).subspan(end_));
  return !exhausted_;
}

std::size_t LineReader::take(std::span<char> room) {
  std::size_t filled = unread().copy(room.data(), room.size());
  scanned_ = begin_ += filled;
  while (filled < room.size() && !exhausted_) filled += read_source(room.subspan(filled));
  return filled;
}

void LineReader::put_back(std::string_view bytes) {
  if (bytes.size() > begin_) {
    const std::size_t missing = bytes.size() - begin_;
    buffer_.insert(buffer_.begin(), missing, '\0');
    begin_ += missing;
    end_ += missing;
  }
  scanned_ = begin_ -= bytes.size();
  bytes.copy(buffer_.data() + begin_, bytes.size());
}

std::size_t LineReader::read_source(std::span<char> room) {
  const absl::StatusOr<std::size_t> count = source_(room);
  status_ = count.status();
  exhausted_ = count.value_or(0) == 0;
  return count.value_or(0);
}

std::string LineReader::place(std::size_t byte) const {
  return cat(name_, ":", std::max<std::size_t>(line_number_, 1), ": byte ", byte);
}

}  // namespace lockstep
