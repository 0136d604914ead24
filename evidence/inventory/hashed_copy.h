#pragma once

#include <cstdint>
#include <string>

#include "base/status.h"
#include "canonical/sha256.h"

namespace lockstep {

struct HashedCopy {
  std::uint64_t size = 0;
  Digest hash;
};

/// Copies a file or device to a new, read-only file in one pass and constant memory, so the hash
/// is that of the very bytes written. Long runs of zeros become holes.
absl::StatusOr<HashedCopy> copy_and_hash(const std::string& from, const std::string& to);

}  // namespace lockstep
