#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <system_error>
#include "base/os/descriptor.h"
#include "base/status.h"

namespace lockstep {

inline constexpr std::size_t kMaxWholeFileBytes = std::size_t{256} << 20;

[[nodiscard]] absl::Status too_large(const std::string& path, std::size_t max_bytes);

/// A file's exact bytes.
absl::StatusOr<std::string> read_file(const std::string& path,
                                      std::size_t max_bytes = kMaxWholeFileBytes);

/// A text file as UTF-8, however it was saved (see TextSource). "-" is standard input.
absl::StatusOr<std::string> read_text(const std::string& path,
                                      std::size_t max_bytes = kMaxWholeFileBytes);

/// A file that replaces its target whole or not at all. Missing folders are created.
/// "-" is standard output; that, a pipe and a device are written directly.
class AtomicFile {
 public:
  static absl::StatusOr<AtomicFile> create(const std::string& path);
  AtomicFile(AtomicFile&&) = default;
  ~AtomicFile();

  absl::Status write(std::string_view bytes);
  absl::Status commit() { return commit_as(path_); }
  /// Keeps what was written under another name in the same folder; the target stays as it was.
  absl::Status commit_as(const std::string& path);
  [[nodiscard]] bool is_direct() const { return temporary_.empty(); }

 private:
  AtomicFile() = default;
  absl::Status flush();

  std::string path_;
  std::string temporary_;
  Descriptor descriptor_;
  std::string buffer_;
};

/// Replaces the file atomically.
absl::Status write_file(const std::string& path, std::string_view bytes);

/// An empty folder that is removed, with its content, when this object ends.
class TemporaryFolder {
 public:
  /// In `parent`, or else in the system's place for temporary files.
  static absl::StatusOr<TemporaryFolder> create(const std::string& parent = "");
  TemporaryFolder(TemporaryFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  TemporaryFolder& operator=(TemporaryFolder&& other) noexcept {
    path_.swap(other.path_);
    return *this;
  }
  ~TemporaryFolder();

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  explicit TemporaryFolder(std::string path) : path_(std::move(path)) {}
  std::string path_;
};

[[nodiscard]] bool path_exists(const std::string& path);
[[nodiscard]] bool is_folder(const std::string& path);
[[nodiscard]] bool is_regular_file(const std::string& path);
[[nodiscard]] bool is_same_file(const std::string& path, const std::string& other);
[[nodiscard]] bool may_run(const std::string& path);
[[nodiscard]] bool may_write(const std::string& path);
absl::Status create_folders(const std::string& path);
/// A new, empty folder in `parent`; its absolute path.
absl::StatusOr<std::string> create_unique_folder(const std::string& parent);
/// Returns once the folder's list of names would survive a power cut.
absl::Status sync_folder(const std::string& path);
/// As errno_failure; ok if there is no error.
absl::Status status_of(const std::string& subject, const std::error_code& error);
/// Every file below the folder, sorted, each path starting with `folder`. Links are followed.
absl::StatusOr<std::vector<std::string>> list_files(const std::string& folder);

/// The folder part of a path; "." if it has none.
[[nodiscard]] std::string folder_of(const std::string& path);
[[nodiscard]] std::string file_name_of(const std::string& path);
/// `path` if it is absolute, else that path within `folder`.
[[nodiscard]] std::string path_in(const std::string& folder, const std::string& path);
/// The way from `folder` to `path`.
[[nodiscard]] std::string relative_path(const std::string& path, const std::string& folder);
[[nodiscard]] std::string absolute_path(const std::string& path);
/// The running program.
[[nodiscard]] std::string own_program_path();

}  // namespace lockstep
