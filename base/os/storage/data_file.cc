#include "base/os/storage/data_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include <unistd.h>
#include "base/cat.h"

namespace lockstep {

DataFile::~DataFile() {
  if (is_open()) set_size(0);
}

absl::Status DataFile::open(Disk& disk, const std::string& path) {
  disk_ = &disk;
  name_ = path.empty() ? cat("a scratch file in ", disk.folder) : path;
  if (path.empty()) {
    std::string pattern = disk.folder + "/lockstep-XXXXXX";
    descriptor_ = Descriptor(mkostemp(pattern.data(), O_CLOEXEC));
    if (is_open()) unlink(pattern.c_str());
  } else {
    descriptor_ = Descriptor(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  }
  struct stat facts {};
  if (!is_open() || fstat(descriptor(), &facts) != 0) return write_failure();
  set_size(static_cast<std::uint64_t>(facts.st_size));
  return absl::OkStatus();
}

absl::Status DataFile::write(std::uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t done =
        pwrite(descriptor(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) return write_failure();
    bytes.remove_prefix(static_cast<std::size_t>(done));
    offset += static_cast<std::uint64_t>(done);
    if (offset > size_) set_size(offset);
  }
  return absl::OkStatus();
}

absl::Status DataFile::read(std::uint64_t offset, void* bytes, std::size_t size) const {
  for (std::size_t filled = 0; filled < size;) {
    const ssize_t done = pread(descriptor(), static_cast<char*>(bytes) + filled, size - filled,
                               static_cast<off_t>(offset + filled));
    if (done < 0 && errno == EINTR) continue;
    if (done < 0) return errno_failure(name_);
    if (done == 0) return bad_input(cat(name_, ": byte ", offset + filled, ": it ends too soon"));
    filled += static_cast<std::size_t>(done);
  }
  return absl::OkStatus();
}

absl::Status DataFile::truncate(std::uint64_t size) {
  if (size >= size_) return absl::OkStatus();
  if (ftruncate(descriptor(), static_cast<off_t>(size)) != 0) return write_failure();
  set_size(size);
  return absl::OkStatus();
}

absl::Status DataFile::allocate(std::uint64_t size) {
  do {
    errno = posix_fallocate(descriptor(), 0, static_cast<off_t>(size));
  } while (errno == EINTR);
  if (errno != 0) return write_failure();
  set_size(size);
  return absl::OkStatus();
}

void DataFile::begin_sync() const { sync_file_range(descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE); }

absl::Status DataFile::sync() const {
  return fdatasync(descriptor()) == 0 ? absl::OkStatus() : write_failure();
}

void DataFile::set_size(std::uint64_t size) {
  disk_->bytes += size - size_;
  size_ = size;
}

absl::Status DataFile::write_failure() const {
  if (errno != ENOSPC && errno != EDQUOT && errno != EFBIG) return errno_failure(name_);
  const std::string reason = std::strerror(errno);
  return bad_input(cat(name_, ": the disk is full (", reason, "); make room and run this again"));
}

}  // namespace lockstep
