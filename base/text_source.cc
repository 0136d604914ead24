#include "base/text_source.h"

#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <string_view>

#include "base/cat.h"

namespace lockstep {

void TextSource::Close::operator()(gzFile_s* file) const { gzclose(file); }

absl::StatusOr<TextSource> TextSource::open(const std::string& path) {
  const int descriptor = path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return errno_failure(path);
  TextSource source;
  source.path_ = path;
  source.file_.reset(gzdopen(descriptor, "rb"));
  if (source.file_ == nullptr) return errno_failure(path);
  LOCKSTEP_TRY(source.detect_encoding());
  return source;
}

absl::Status TextSource::detect_encoding() {
  char first[4];
  LOCKSTEP_ASSIGN(const std::size_t count, read_bytes(first));
  std::string_view start(first, count);
  if (start == std::string_view("\xFF\xFE\0\0", 4) || start.starts_with(std::string(2, '\0'))) {
    return bad_input(cat(path_, ":1: byte 1: not text in UTF-8 or UTF-16; save it as UTF-8"));
  }
  if (start.starts_with("\xEF\xBB\xBF")) {
    start.remove_prefix(3);
  } else if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    encoding_ = start[0] == '\xFF' ? Encoding::utf16_little : Encoding::utf16_big;
    start.remove_prefix(2);
  } else if (count >= 2 && (start[0] == '\0' || start[1] == '\0')) {
    // Every format that we read starts with ASCII, so a zero byte gives UTF-16 away.
    encoding_ = start[1] == '\0' ? Encoding::utf16_little : Encoding::utf16_big;
  }
  (encoding_ == Encoding::utf8 ? decoded_ : undecoded_) = start;
  return absl::OkStatus();
}

absl::StatusOr<std::size_t> TextSource::read_bytes(std::span<char> buffer) {
  const auto wanted = static_cast<unsigned>(std::min<std::size_t>(buffer.size(), 1 << 30));
  const int count = gzread(file_.get(), buffer.data(), wanted);
  if (count > 0) return static_cast<std::size_t>(count);
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_OK) return 0;
  if (code == Z_ERRNO) return errno_failure(path_);
  const z_off_t offset = gzoffset(file_.get());  // A pipe has none.
  return bad_input(cat(path_, ": the gzip data is ", code == Z_BUF_ERROR ? "cut off" : "damaged",
                       offset < 0 ? "" : cat(" near byte ", offset)));
}

absl::Status TextSource::decode_utf16() {
  char chunk[1 << 14];
  LOCKSTEP_ASSIGN(const std::size_t count, read_bytes(chunk));
  undecoded_.append(chunk, count);
  iconv_t converter =
      iconv_open("UTF-8", encoding_ == Encoding::utf16_little ? "UTF-16LE" : "UTF-16BE");
  if (converter == reinterpret_cast<iconv_t>(-1)) return errno_failure(path_ + ": UTF-16");
  decoded_.resize(2 * undecoded_.size());
  char* in = undecoded_.data();
  char* out = decoded_.data();
  std::size_t in_left = undecoded_.size();
  std::size_t out_left = decoded_.size();
  const bool stopped = iconv(converter, &in, &in_left, &out, &out_left) == std::size_t(-1);
  const bool invalid = stopped && (errno == EILSEQ || count == 0);
  iconv_close(converter);
  decoded_.resize(decoded_.size() - out_left);
  undecoded_.erase(0, undecoded_.size() - in_left);
  decoded_lines_ += static_cast<std::size_t>(std::count(decoded_.begin(), decoded_.end(), '\n'));
  if (!invalid) return absl::OkStatus();
  return bad_input(cat(path_, ":", decoded_lines_ + 1, ": invalid UTF-16; save it as UTF-8"));
}

absl::StatusOr<std::size_t> TextSource::read(std::span<char> buffer) {
  if (decoded_.empty()) {
    if (encoding_ == Encoding::utf8) return read_bytes(buffer);
    do {
      LOCKSTEP_TRY(decode_utf16());
    } while (decoded_.empty() && !undecoded_.empty());
  }
  const std::size_t count = decoded_.copy(buffer.data(), buffer.size());
  decoded_.erase(0, count);
  return count;
}

}  // namespace lockstep
