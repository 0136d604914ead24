#include "canonical/file_hash.h"

#include <fcntl.h>

#include <cerrno>
#include <vector>

#include "base/os/descriptor.h"

namespace lockstep {

absl::StatusOr<Digest> sha256_of_file(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.is_open()) return errno_failure(path);
  Sha256 hash;
  std::vector<char> chunk(std::size_t{1} << 18);
  while (true) {
    const ssize_t count = ::read(file.get(), chunk.data(), chunk.size());
    if (count == 0) return hash.finish();
    if (count > 0) {
      hash.update({chunk.data(), static_cast<std::size_t>(count)});
    } else if (errno != EINTR) {
      return errno_failure(path);
    }
  }
}

}  // namespace lockstep
