#include "canonical/file_hash.h"

#include <vector>

#include "base/os/descriptor.h"

namespace lockstep {

absl::StatusOr<Digest> sha256_of_file(const std::string& path) {
  LOCKSTEP_ASSIGN(const Descriptor file, Descriptor::open(path));
  Sha256 hash;
  std::vector<char> chunk(std::size_t{1} << 18);
  while (true) {
    LOCKSTEP_ASSIGN(const std::size_t count, read_some(file.get(), chunk, path));
    if (count == 0) return hash.finish();
    hash.update({chunk.data(), count});
  }
}

}  // namespace lockstep
