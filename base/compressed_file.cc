#include "base/compressed_file.h"

#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <bit>

#include "absl/strings/ascii.h"
#include "base/cat.h"
#include "base/check.h"

namespace lockstep {

class CompressedFile::Compressor {
 public:
  Compressor() = default;
  Compressor(const Compressor&) = delete;
  virtual ~Compressor() = default;
  virtual absl::Status add(std::string_view bytes, bool is_last, AtomicFile& file) = 0;

 protected:
  char output_[1 << 16];
};

namespace {

class ZstdCompressor final : public CompressedFile::Compressor {
 public:
  ~ZstdCompressor() override { ZSTD_freeCCtx(context_); }

  absl::Status add(std::string_view bytes, bool is_last, AtomicFile& file) override {
    if (context_ == nullptr) start(bytes.size());
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    while (true) {
      ZSTD_outBuffer out{output_, sizeof output_, 0};
      const std::size_t left =
          ZSTD_compressStream2(context_, &out, &in, is_last ? ZSTD_e_end : ZSTD_e_continue);
      if (ZSTD_isError(left) != 0) return bad_input(cat("zstd: ", ZSTD_getErrorName(left)));
      LOCKSTEP_TRY(file.write({output_, out.pos}));
      if (is_last ? left == 0 : in.pos == in.size) return absl::OkStatus();
    }
  }

 private:
  static constexpr int kLevel = 9;  // No higher one makes a trace smaller.
  static constexpr int kUsualWindowLog = 21;
  static constexpr std::size_t kLargeLine = std::size_t{256} << 10;
  static constexpr int kLargestWindowLog = 27;  // The most that `zstd -d` takes unasked.

  // A line mostly repeats the one before it, so the window must reach back that far.
  void start(std::size_t first_size) {
    context_ = ZSTD_createCCtx();
    LOCKSTEP_CHECK(context_ != nullptr);
    ZSTD_CCtx_setParameter(context_, ZSTD_c_compressionLevel, kLevel);
    ZSTD_CCtx_setParameter(context_, ZSTD_c_checksumFlag, 1);
    const int window_log = 3 + static_cast<int>(std::bit_width(first_size));
    ZSTD_CCtx_setParameter(context_, ZSTD_c_windowLog,
                           std::clamp(window_log, kUsualWindowLog, kLargestWindowLog));
    if (first_size < kLargeLine) return;
    ZSTD_CCtx_setParameter(context_, ZSTD_c_enableLongDistanceMatching, 1);
  }

  ZSTD_CCtx* context_ = nullptr;
};

class GzipCompressor final : public CompressedFile::Compressor {
 public:
  GzipCompressor() {
    LOCKSTEP_CHECK(deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16,
                                MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK);
  }
  ~GzipCompressor() override { deflateEnd(&stream_); }

  absl::Status add(std::string_view bytes, bool is_last, AtomicFile& file) override {
    do {
      const std::string_view piece = bytes.substr(0, std::size_t{1} << 30);
      bytes.remove_prefix(piece.size());
      stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(piece.data()));
      stream_.avail_in = static_cast<uInt>(piece.size());
      do {
        stream_.next_out = reinterpret_cast<Bytef*>(output_);
        stream_.avail_out = sizeof output_;
        deflate(&stream_, is_last && bytes.empty() ? Z_FINISH : Z_NO_FLUSH);
        LOCKSTEP_TRY(file.write({output_, sizeof output_ - stream_.avail_out}));
      } while (stream_.avail_out == 0);
    } while (!bytes.empty());
    return absl::OkStatus();
  }

 private:
  z_stream stream_{};
};

}  // namespace

CompressedFile::CompressedFile(std::string path, AtomicFile file)
    : path_(std::move(path)), file_(std::move(file)) {}
CompressedFile::CompressedFile(CompressedFile&&) noexcept = default;
CompressedFile::~CompressedFile() = default;

absl::StatusOr<CompressedFile> CompressedFile::create(const std::string& path) {
  LOCKSTEP_ASSIGN(AtomicFile target, AtomicFile::create(path));
  CompressedFile file(path, std::move(target));
  const std::string name = absl::AsciiStrToLower(path);
  if (name.ends_with(".zst")) file.compressor_ = std::make_unique<ZstdCompressor>();
  if (name.ends_with(".gz")) file.compressor_ = std::make_unique<GzipCompressor>();
  return file;
}

absl::Status CompressedFile::write(std::string_view bytes) {
  constexpr std::size_t kBatchBytes = std::size_t{4} << 20;
  if (is_direct()) return write_now(bytes);
  gathered_ += bytes;
  if (gathered_.size() < kBatchBytes) return absl::OkStatus();
  LOCKSTEP_TRY(await_writing());
  in_writing_.swap(gathered_);
  gathered_.clear();
  writing_ = std::async(std::launch::async, [this] { return write_now(in_writing_); });
  return absl::OkStatus();
}

absl::Status CompressedFile::await_writing() {
  if (writing_.valid()) failure_.Update(writing_.get());
  return failure_;
}

absl::Status CompressedFile::write_now(std::string_view bytes) {
  return compressor_ ? compressor_->add(bytes, false, file_) : file_.write(bytes);
}

absl::Status CompressedFile::commit_as(const std::string& path) {
  LOCKSTEP_TRY(await_writing());
  if (!gathered_.empty()) LOCKSTEP_TRY(write_now(std::exchange(gathered_, {})));
  if (compressor_) LOCKSTEP_TRY(compressor_->add({}, true, file_));
  return file_.commit_as(path);
}

}  // namespace lockstep
