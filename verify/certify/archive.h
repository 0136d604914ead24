#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/status.h"
#include "canonical/sha256.h"

namespace lockstep {

/// Unpacks into an empty folder, and returns the package's root: its one top folder, if it has
/// just that. A path or link that leaves the root, a repeated path and a device are refused.
absl::StatusOr<std::string> unpack_package(const std::string& package, const std::string& folder,
                                           std::uint64_t max_bytes);

struct ArchivedFile {
  std::string path;  ///< '!' steps into an archive.
  Digest hash;
  std::string unreadable;  ///< Why not all that is inside it could be seen, if so.
};

/// The file itself and every file within it, however it is nested or compressed. Archives are
/// known by their content, not their names.
absl::StatusOr<std::vector<ArchivedFile>> search_archive(const std::string& file,
                                                         const std::string& scratch_folder,
                                                         std::uint64_t max_bytes);

/// In a pattern '*', '?' and '[...]' stay within one part of the path; a part "**" is any parts.
[[nodiscard]] bool matches_pattern(const std::string& pattern, const std::string& path);

}  // namespace lockstep
