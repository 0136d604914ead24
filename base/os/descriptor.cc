#include "base/os/descriptor.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace lockstep {

absl::StatusOr<Descriptor> Descriptor::open(const std::string& path, Access access, unsigned mode) {
  constexpr int kFlags[] = {O_RDONLY, O_WRONLY | O_CREAT | O_EXCL,
                            O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, O_RDWR | O_CREAT};
  const int number = ::open(path.c_str(), kFlags[static_cast<int>(access)] | O_CLOEXEC, mode);
  if (number < 0) return errno_failure(path);
  return Descriptor(number);
}

absl::StatusOr<Descriptor> Descriptor::copy_of(int number, std::string_view subject) {
  const int copy = ::fcntl(number, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) return errno_failure(subject);
  return Descriptor(copy);
}

void Descriptor::close() {
  if (is_open()) ::close(std::exchange(number_, -1));
}

std::uint64_t Descriptor::size() const {
  struct stat about {};
  const bool is_known = ::fstat(number_, &about) == 0 && S_ISREG(about.st_mode);
  return is_known ? static_cast<std::uint64_t>(about.st_size) : 0;
}

absl::Status Descriptor::resize(std::uint64_t size, std::string_view subject) const {
  return ::ftruncate(number_, static_cast<off_t>(size)) == 0 ? absl::OkStatus()
                                                             : errno_failure(subject);
}

absl::Status Descriptor::seek(std::uint64_t offset, std::string_view subject) const {
  return ::lseek(number_, static_cast<off_t>(offset), SEEK_SET) >= 0 ? absl::OkStatus()
                                                                     : errno_failure(subject);
}

// A file system that has no locks must not stop the work.
bool Descriptor::try_lock() const {
  return ::flock(number_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

absl::StatusOr<std::size_t> read_some(int descriptor, std::span<char> buffer,
                                      std::string_view subject) {
  while (true) {
    const ssize_t count = ::read(descriptor, buffer.data(), buffer.size());
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno != EINTR) return errno_failure(subject);
  }
}

absl::StatusOr<std::string_view> read_most(int descriptor, std::span<char> buffer,
                                           std::string_view subject) {
  std::size_t filled = 0;
  for (std::size_t count = 1; count > 0 && filled < buffer.size(); filled += count) {
    LOCKSTEP_ASSIGN(count, read_some(descriptor, buffer.subspan(filled), subject));
  }
  return std::string_view(buffer.data(), filled);
}

absl::Status write_all(int descriptor, std::string_view bytes, std::string_view subject) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return errno_failure(subject);
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return absl::OkStatus();
}

bool is_terminal(int descriptor) { return ::isatty(descriptor) != 0; }

std::size_t terminal_width(int descriptor) {
  winsize size{};
  return ::ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

absl::StatusOr<Descriptor> take_standard_output() {
  absl::StatusOr<Descriptor> output = Descriptor::copy_of(kStandardOutput, "standard output");
  ::dup2(kStandardError, kStandardOutput);
  return output;
}

}  // namespace lockstep
