#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <future>
#include "base/os/file.h"
#include "base/status.h"

namespace lockstep {

/// An AtomicFile that is compressed if its name ends in .zst or .gz, in any letter case. It writes
/// in the background, so an error may come from a later call, and it must not be moved after the
/// first write.
class CompressedFile {
 public:
  static absl::StatusOr<CompressedFile> create(const std::string& path);
  CompressedFile(CompressedFile&&) noexcept;
  ~CompressedFile();

  absl::Status write(std::string_view bytes);
  absl::Status commit() { return commit_as(path_); }
  absl::Status commit_as(const std::string& path);
  [[nodiscard]] bool is_direct() const { return file_.is_direct(); }

  class Compressor;

 private:
  CompressedFile(std::string path, AtomicFile file);
  absl::Status write_now(std::string_view bytes);
  absl::Status await_writing();

  std::string path_;
  AtomicFile file_;
  std::unique_ptr<Compressor> compressor_;  // Null for a plain file.
  absl::Status failure_;
  std::string gathered_;
  std::string in_writing_;
  std::future<absl::Status> writing_;  // Last, so that it ends before what it uses.
};

}  // namespace lockstep
