#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/os/file.h"
#include "base/status.h"

namespace lockstep {

/// An AtomicFile that is compressed if its name ends in .zst or .gz, in any letter case.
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

  std::string path_;
  AtomicFile file_;
  std::unique_ptr<Compressor> compressor_;  // Null for a plain file.
};

}  // namespace lockstep
