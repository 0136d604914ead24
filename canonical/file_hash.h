#pragma once

#include <string>

#include "base/status.h"
#include "canonical/sha256.h"

namespace lockstep {

/// The SHA-256 of a file's exact bytes, read in constant memory.
absl::StatusOr<Digest> sha256_of_file(const std::string& path);

}  // namespace lockstep
