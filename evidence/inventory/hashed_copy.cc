#include "evidence/inventory/hashed_copy.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <future>
#include <memory>

#include "base/os/descriptor.h"
#include "base/os/file.h"

namespace lockstep {
namespace {

constexpr std::size_t kCopyChunkBytes = std::size_t{2} << 20;

// Less than a whole chunk means the end.
absl::StatusOr<std::string_view> read_chunk(int file, char* buffer, const std::string& path) {
  std::size_t filled = 0;
  while (filled < kCopyChunkBytes) {
    const ssize_t count = ::read(file, buffer + filled, kCopyChunkBytes - filled);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return errno_failure(path);
    if (count > 0) filled += static_cast<std::size_t>(count);
  }
  return std::string_view(buffer, filled);
}

absl::Status write_chunk(int file, std::string_view chunk, const std::string& path) {
  const bool is_hole = chunk.size() == kCopyChunkBytes && chunk[0] == 0 &&
                       std::memcmp(chunk.data(), chunk.data() + 1, chunk.size() - 1) == 0;
  if (!is_hole) return write_all(file, chunk, path);
  return ::lseek(file, kCopyChunkBytes, SEEK_CUR) < 0 ? errno_failure(path) : absl::OkStatus();
}

}  // namespace

absl::StatusOr<HashedCopy> copy_and_hash(const std::string& from, const std::string& to) {
  const Descriptor source(::open(from.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!source.is_open() || ::fstat(source.get(), &status) != 0) return errno_failure(from);
  const mode_t mode = 0444 | (status.st_mode & 0111);
  const Descriptor copy(::open(to.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!copy.is_open()) return errno_failure(to);

  const auto buffers = std::make_unique_for_overwrite<char[]>(2 * kCopyChunkBytes);
  Sha256 hash;
  std::uint64_t size = 0;
  std::future<void> hashing;  // One chunk is hashed while it is written and the next is read.
  for (std::size_t turn = 0;; turn ^= 1) {
    LOCKSTEP_ASSIGN(const std::string_view chunk,
                    read_chunk(source.get(), &buffers[turn * kCopyChunkBytes], from));
    const bool is_last = chunk.size() < kCopyChunkBytes;
    if (hashing.valid()) hashing.get();
    hashing = std::async(is_last ? std::launch::deferred : std::launch::async,
                         [&hash, chunk] { hash.update(chunk); });
    LOCKSTEP_TRY(write_chunk(copy.get(), chunk, to));
    size += chunk.size();
    if (is_last) break;
  }
  hashing.get();
  const timespec times[] = {status.st_atim, status.st_mtim};
  if (::ftruncate(copy.get(), static_cast<off_t>(size)) != 0 ||
      ::futimens(copy.get(), times) != 0) {
    return errno_failure(to);
  }
  return HashedCopy{size, hash.finish()};
}

}  // namespace lockstep
