#include "base/os/file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include <unistd.h>
#include "base/cat.h"
#include "base/os/fatal.h"
#include "base/text.h"
#include "base/text/text_source.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kChunkBytes = std::size_t{1} << 16;
constexpr off_t kWriteBackBytes = off_t{4} << 20;

fs::path resolved(const std::string& path) {
  std::error_code error;
  fs::path result = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? fs::path(path) : result;
}

}  // namespace

absl::Status status_of(const std::string& subject, const std::error_code& error) {
  return error ? bad_input(cat(subject, ": ", error.message())) : absl::OkStatus();
}

absl::Status too_large(const std::string& path, std::size_t max_bytes) {
  return bad_input(cat(path, ": larger than the limit of ", counted(max_bytes, "byte")));
}

absl::StatusOr<std::string> read_file(const std::string& path, std::size_t max_bytes) {
  LOCKSTEP_ASSIGN(const Descriptor file, Descriptor::open(path));
  const std::uint64_t size = file.size();
  if (size > max_bytes) return too_large(path, max_bytes);
  std::string bytes;
  bytes.reserve(size);
  char chunk[kChunkBytes];
  while (true) {
    LOCKSTEP_ASSIGN(const std::size_t count, read_some(file.get(), chunk, path));
    if (count == 0) return bytes;
    if (bytes.size() + count > max_bytes) return too_large(path, max_bytes);
    bytes.append(chunk, count);
  }
}

absl::StatusOr<std::string> read_text(const std::string& path, std::size_t max_bytes) {
  LOCKSTEP_ASSIGN(TextSource source, TextSource::open(path));
  return source.read_all(max_bytes);
}

absl::StatusOr<AtomicFile> AtomicFile::create(const std::string& path) {
  static std::atomic<unsigned> files_created;
  AtomicFile file;
  file.path_ = path;
  struct stat existing {};
  if (path == "-") {
    file.descriptor_ = Descriptor(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  } else if (::stat(path.c_str(), &existing) == 0 && !S_ISREG(existing.st_mode)) {
    file.descriptor_ = Descriptor(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    LOCKSTEP_TRY(create_folders(folder_of(path)));
    // Beside the file that a link points to, since that is the file to replace.
    file.temporary_ = cat(resolved(path).parent_path().string(), "/.lockstep-", ::getpid(), "-",
                          files_created++, ".tmp");
    file.descriptor_ =
        Descriptor(::open(file.temporary_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  }
  if (!file.descriptor_.is_open()) return errno_failure(path);
  if (!file.is_direct()) remember_unfinished(file.temporary_);
  return file;
}

AtomicFile::~AtomicFile() {
  if (!descriptor_.is_open() || is_direct()) return;
  ::unlink(temporary_.c_str());
  forget_unfinished(temporary_);
}

absl::Status AtomicFile::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() < kChunkBytes) {
    buffer_ += bytes;
    return absl::OkStatus();
  }
  LOCKSTEP_TRY(flush());
  LOCKSTEP_TRY(write_all(descriptor_.get(), bytes, path_));
  // The disk works while we do, which leaves the closing fsync little to wait for.
  const off_t end = is_direct() ? 0 : ::lseek(descriptor_.get(), 0, SEEK_CUR);
  const off_t begin = (end - static_cast<off_t>(bytes.size() + kChunkBytes)) / kWriteBackBytes;
  if (end / kWriteBackBytes > std::max<off_t>(begin, 0)) {
    ::sync_file_range(descriptor_.get(), 0, end / kWriteBackBytes * kWriteBackBytes,
                      SYNC_FILE_RANGE_WRITE);
  }
  return absl::OkStatus();
}

absl::Status AtomicFile::flush() {
  LOCKSTEP_TRY(write_all(descriptor_.get(), buffer_, path_));
  buffer_.clear();
  return absl::OkStatus();
}

absl::Status AtomicFile::commit_as(const std::string& path) {
  LOCKSTEP_TRY(flush());
  if (!is_direct() && (::fsync(descriptor_.get()) != 0 ||
                       std::rename(temporary_.c_str(), resolved(path).c_str()) != 0)) {
    return errno_failure(path);
  }
  // Until its folder is on disk, a power cut could undo the renaming. Not every file system can.
  if (!is_direct()) sync_folder(folder_of(resolved(path))).IgnoreError();
  descriptor_.close();
  forget_unfinished(temporary_);
  return absl::OkStatus();
}

absl::Status write_file(const std::string& path, std::string_view bytes) {
  LOCKSTEP_ASSIGN(AtomicFile file, AtomicFile::create(path));
  LOCKSTEP_TRY(file.write(bytes));
  return file.commit();
}

absl::StatusOr<TemporaryFolder> TemporaryFolder::create(const std::string& parent) {
  std::error_code error;
  const std::string folder = parent.empty() ? fs::temp_directory_path(error).string() : parent;
  LOCKSTEP_TRY(status_of("the folder for temporary files", error));
  LOCKSTEP_ASSIGN(std::string path, create_unique_folder(folder));
  remember_unfinished(path);
  return TemporaryFolder(std::move(path));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  if (!path_.empty()) fs::remove_all(path_, ignored);
  forget_unfinished(path_);
}

bool path_exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool is_regular_file(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_same_file(const std::string& path, const std::string& other) {
  std::error_code ignored;
  return fs::equivalent(path, other, ignored);
}

bool may_run(const std::string& path) { return ::access(path.c_str(), X_OK) == 0; }

bool may_write(const std::string& path) { return ::access(path.c_str(), W_OK) == 0; }

absl::Status sync_folder(const std::string& path) {
  LOCKSTEP_ASSIGN(const Descriptor folder, Descriptor::open(path));
  return ::fsync(folder.get()) == 0 ? absl::OkStatus() : errno_failure(path);
}

absl::StatusOr<std::string> create_unique_folder(const std::string& parent) {
  std::string path = absolute_path(path_in(parent, "lockstep-XXXXXX"));
  if (::mkdtemp(path.data()) == nullptr) return errno_failure(parent);
  return path;
}

absl::Status create_folders(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  return status_of(path, error);
}

absl::StatusOr<std::vector<std::string>> list_files(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(
           folder, fs::directory_options::follow_directory_symlink, error);
       !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    if (!is_folder(entry->path())) files.push_back(entry->path());
  }
  LOCKSTEP_TRY(status_of(folder, error));
  std::sort(files.begin(), files.end());
  return files;
}

std::string folder_of(const std::string& path) {
  const fs::path parent = fs::path(path).parent_path();
  return parent.empty() ? "." : parent.string();
}

std::string file_name_of(const std::string& path) { return fs::path(path).filename(); }

std::string path_in(const std::string& folder, const std::string& path) {
  return folder == "." ? path : (fs::path(folder) / path).string();
}

std::string relative_path(const std::string& path, const std::string& folder) {
  return resolved(path).lexically_proximate(resolved(folder));
}

std::string absolute_path(const std::string& path) {
  std::error_code ignored;
  return fs::absolute(path, ignored);
}

std::string own_program_path() {
  std::error_code ignored;
  return fs::read_symlink("/proc/self/exe", ignored);
}

}  // namespace lockstep
