#pragma once

#include <array>
#include <string_view>

#include "canonical/sha256.h"

namespace lockstep {

inline constexpr std::size_t kShaLanes = 3;
using LaneTexts = std::array<std::string_view, kShaLanes>;
using LaneDigests = std::array<Digest, kShaLanes>;

/// Each round of SHA-256 waits for the one before, so a processor with SHA instructions hashes
/// three texts in half the time that it needs for one after another.
[[nodiscard]] LaneDigests sha256_lanes(const LaneTexts& texts);

}  // namespace lockstep
