#include "base/text_source.h"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <string_view>

#include "base/cat.h"
#include "base/os/descriptor.h"
#include "base/os/interrupt.h"
#include "base/run_control.h"

namespace lockstep {

// A file's bytes, expanded if it is gzip or zstd. zlib's own gzread drops whatever follows the gzip
// data.
class TextSource::Bytes {
 public:
  Bytes(int descriptor, std::string path) : file_(descriptor), path_(std::move(path)) {}
  Bytes(const Bytes&) = delete;
  ~Bytes() {
    inflateEnd(&stream_);
    ZSTD_freeDCtx(zstd_);
  }

  absl::Status start() {
    LOCKSTEP_TRY(refill(4));
    if (is_at_zstd_frame()) {
      zstd_ = ZSTD_createDCtx();
      if (zstd_ == nullptr) return bad_input(cat(path_, ": out of memory"));
      // As far back as `zstd --long=31` may refer.
      ZSTD_DCtx_setParameter(zstd_, ZSTD_d_windowLogMax, 31);
      return absl::OkStatus();
    }
    is_gzip_ = is_at_member();
    if (!is_gzip_ || inflateInit2(&stream_, MAX_WBITS + 16) == Z_OK) return absl::OkStatus();
    return bad_input(cat(path_, ": out of memory"));
  }

  // 0 where it is not known.
  [[nodiscard]] std::size_t plain_size() const {
    struct stat about {};
    const bool known = !is_gzip_ && zstd_ == nullptr && ::fstat(file_.get(), &about) == 0 &&
                       S_ISREG(about.st_mode);
    return known ? static_cast<std::size_t>(about.st_size) : 0;
  }

  // Fills the buffer unless the file ends. An error waits until all before it has been taken.
  absl::StatusOr<std::size_t> read(std::span<char> buffer) {
    const auto wanted = static_cast<uInt>(std::min<std::size_t>(buffer.size(), 1 << 30));
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = wanted;
    while (stream_.avail_out > 0 && !is_over_ && error_.ok()) {
      error_ = zstd_ != nullptr ? expand_some() : is_gzip_ ? inflate_some() : copy_some();
    }
    if (stream_.avail_out == wanted) LOCKSTEP_TRY(error_);
    return std::size_t{wanted - stream_.avail_out};
  }

 private:
  [[nodiscard]] bool is_at_member() const {
    return stream_.avail_in >= 2 && stream_.next_in[0] == 0x1F && stream_.next_in[1] == 0x8B;
  }

  // A frame of data, or one to skip, as pzstd writes first.
  [[nodiscard]] bool is_at_zstd_frame() const {
    const std::string_view start(reinterpret_cast<const char*>(stream_.next_in),
                                 std::min(stream_.avail_in, 4U));
    return start == "\x28\xB5\x2F\xFD" ||
           (start.size() == 4 && (start[0] & 0xF0) == 0x50 && start.ends_with("\x2A\x4D\x18"));
  }

  absl::StatusOr<uInt> read_into(Bytef* place, std::size_t size) {
    if (!has_ended_ && !await_input(file_.get())) return absl::CancelledError(cut::kInterrupted);
    ssize_t count = 0;
    while (!has_ended_ && (count = ::read(file_.get(), place, size)) < 0) {
      if (errno != EINTR) return errno_failure(path_);
    }
    has_ended_ = count == 0;
    bytes_read_ += static_cast<std::size_t>(count);
    return static_cast<uInt>(count);
  }

  // Leaves at least so many bytes of input, if the file has them.
  absl::Status refill(uInt least = 2) {
    while (stream_.avail_in < least && !has_ended_) {
      if (stream_.avail_in > 0) std::memmove(input_, stream_.next_in, stream_.avail_in);
      stream_.next_in = input_;
      LOCKSTEP_ASSIGN(const uInt count,
                      read_into(input_ + stream_.avail_in, sizeof input_ - stream_.avail_in));
      stream_.avail_in += count;
    }
    return absl::OkStatus();
  }

  absl::Status copy_some() {
    uInt count = std::min(stream_.avail_in, stream_.avail_out);
    if (count > 0) {
      std::memcpy(stream_.next_out, stream_.next_in, count);
      stream_.next_in += count;
      stream_.avail_in -= count;
    } else {
      LOCKSTEP_ASSIGN(count, read_into(stream_.next_out, stream_.avail_out));
    }
    stream_.next_out += count;
    stream_.avail_out -= count;
    is_over_ = count == 0;
    return absl::OkStatus();
  }

  absl::Status inflate_some() {
    LOCKSTEP_TRY(refill());
    const int code = inflate(&stream_, Z_NO_FLUSH);
    if (code == Z_OK) return absl::OkStatus();
    if (code == Z_MEM_ERROR) return bad_input(cat(path_, ": out of memory"));
    if (code != Z_STREAM_END) return damage(code == Z_BUF_ERROR ? "cut off" : "damaged");
    LOCKSTEP_TRY(refill());
    is_over_ = stream_.avail_in == 0;
    if (!is_over_ && !is_at_member()) return damage("followed by something else");
    inflateReset(&stream_);
    return absl::OkStatus();
  }

  absl::Status expand_some() {
    LOCKSTEP_TRY(refill(1));
    ZSTD_inBuffer in{stream_.next_in, stream_.avail_in, 0};
    ZSTD_outBuffer out{stream_.next_out, stream_.avail_out, 0};
    const std::size_t left = ZSTD_decompressStream(zstd_, &out, &in);
    if (ZSTD_isError(left) != 0) return damage(cat("damaged (", ZSTD_getErrorName(left), ")"));
    stream_.next_in += in.pos;
    stream_.avail_in -= static_cast<uInt>(in.pos);
    stream_.next_out += out.pos;
    stream_.avail_out -= static_cast<uInt>(out.pos);
    if (left != 0) return in.size == 0 && out.pos == 0 ? damage("cut off") : absl::OkStatus();
    LOCKSTEP_TRY(refill(4));
    is_over_ = stream_.avail_in == 0;
    return is_over_ || is_at_zstd_frame() ? absl::OkStatus() : damage("followed by something else");
  }

  [[nodiscard]] absl::Status damage(std::string_view what) const {
    return bad_input(cat(path_, ": the ", is_gzip_ ? "gzip" : "zstd", " data is ", what,
                         " near byte ", bytes_read_ - stream_.avail_in));
  }

  Descriptor file_;
  std::string path_;
  z_stream stream_{};  // Its places in the input and the output serve every kind of file.
  ZSTD_DCtx* zstd_ = nullptr;
  Bytef input_[1 << 14];
  std::size_t bytes_read_ = 0;
  bool is_gzip_ = false;
  bool has_ended_ = false;  // The file has no more to read.
  bool is_over_ = false;    // All of it has been given out.
  absl::Status error_;
};

void TextSource::Close::operator()(Bytes* file) const { delete file; }

absl::StatusOr<TextSource> TextSource::open(const std::string& path) {
  const int descriptor = path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return errno_failure(path);
  TextSource source;
  source.path_ = path;
  source.file_.reset(new Bytes(descriptor, path));
  LOCKSTEP_TRY(source.file_->start());
  LOCKSTEP_TRY(source.detect_encoding());
  return source;
}

absl::Status TextSource::detect_encoding() {
  char first[4];
  LOCKSTEP_ASSIGN(const std::size_t count, file_->read(first));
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

std::size_t TextSource::least_size() const {
  constexpr std::size_t kMarkSize = 3;
  const std::size_t size = file_->plain_size();
  return (size - std::min(size, kMarkSize)) / (encoding_ == Encoding::utf8 ? 1 : 2);
}

absl::Status TextSource::decode_utf16() {
  char chunk[1 << 14];
  LOCKSTEP_ASSIGN(const std::size_t count, file_->read(chunk));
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
    if (encoding_ == Encoding::utf8) return file_->read(buffer);
    do {
      LOCKSTEP_TRY(decode_utf16());
    } while (decoded_.empty() && !undecoded_.empty());
  }
  const std::size_t count = decoded_.copy(buffer.data(), buffer.size());
  decoded_.erase(0, count);
  return count;
}

}  // namespace lockstep
