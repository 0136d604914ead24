#include "base/text/text_source.h"

#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <string_view>

#include "base/cat.h"
#include "base/os/descriptor.h"
#include "base/os/file.h"
#include "base/os/interrupt.h"
#include "base/run_control.h"
#include "base/text.h"

namespace lockstep {

// A file's bytes, expanded if it is gzip or zstd. zlib's own gzread drops whatever follows the gzip
// data.
class TextSource::Bytes {
 public:
  Bytes(Descriptor file, std::string path) : file_(std::move(file)), path_(std::move(path)) {}
  Bytes(std::string_view bytes, std::string name) : in_memory_(bytes), path_(std::move(name)) {}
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
    return is_gzip_ || zstd_ != nullptr ? 0 : file_.size();
  }
  [[nodiscard]] const std::string& path() const { return path_; }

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
    const std::span room(reinterpret_cast<char*>(place), size);
    std::size_t count = in_memory_.copy(room.data(), size);
    in_memory_.remove_prefix(count);
    if (file_.is_open() && !has_ended_) {
      if (!await_input(file_.get())) return absl::CancelledError(cut::kInterrupted);
      LOCKSTEP_ASSIGN(count, read_some(file_.get(), room, path_));
    }
    has_ended_ = count == 0;
    bytes_read_ += count;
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
  std::string_view in_memory_;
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

absl::StatusOr<TextSource> TextSource::open(const std::string& path) {
  LOCKSTEP_ASSIGN(Descriptor file,
                  path == "-" ? Descriptor::copy_of(kStandardInput, path) : Descriptor::open(path));
  return start(std::make_shared<Bytes>(std::move(file), path));
}

absl::StatusOr<std::string> TextSource::decode(std::string_view bytes, const std::string& name) {
  LOCKSTEP_ASSIGN(TextSource source, start(std::make_shared<Bytes>(bytes, name)));
  return source.read_all(kMaxWholeFileBytes);
}

absl::StatusOr<TextSource> TextSource::start(std::shared_ptr<Bytes> file) {
  LOCKSTEP_TRY(file->start());
  char sample[TextDecoder::kSampleBytes];
  LOCKSTEP_ASSIGN(const std::size_t count, file->read(sample));
  TextSource source;
  source.decoder_.emplace(std::string_view(sample, count), file->path());
  LOCKSTEP_ASSIGN(const std::string first, source.decoder_->decode({sample, count}, false));
  source.decoded_ = without_byte_order_mark(first);
  source.file_ = std::move(file);
  return source;
}

absl::StatusOr<std::size_t> TextSource::read(std::span<char> buffer) {
  if (decoded_.empty() && decoder_->is_needless()) return file_->read(buffer);
  for (std::size_t count = 1; decoded_.empty() && count > 0;) {
    char chunk[1 << 14];
    LOCKSTEP_ASSIGN(count, file_->read(chunk));
    LOCKSTEP_ASSIGN(decoded_, decoder_->decode({chunk, count}, count == 0));
  }
  const std::size_t count = decoded_.copy(buffer.data(), buffer.size());
  decoded_.erase(0, count);
  return count;
}

absl::StatusOr<std::string> TextSource::read_all(std::size_t max_bytes) {
  constexpr std::size_t kLongestCharacter = 4;
  const std::size_t size = file_->plain_size();
  const std::size_t least = decoder_->is_needless() ? size : size / kLongestCharacter;
  std::string text;
  while (text.size() <= max_bytes && least <= max_bytes + kLongestCharacter) {
    char chunk[1 << 16];
    LOCKSTEP_ASSIGN(const std::size_t count, read(chunk));
    if (count == 0) return text;
    text.append(chunk, count);
  }
  return too_large(file_->path(), max_bytes);
}

}  // namespace lockstep
