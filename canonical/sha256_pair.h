#pragma once

#include <array>
#include <string_view>

#include "canonical/sha256.h"

namespace lockstep {

/// Each round of SHA-256 waits for the one before, so a processor with SHA instructions hashes two
/// texts in little more than the time of one.
[[nodiscard]] std::array<Digest, 2> sha256_pair(std::string_view first, std::string_view second);

}  // namespace lockstep
