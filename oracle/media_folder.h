#pragma once

#include <cstddef>
#include <string>

#include "oracle/media.h"

namespace lockstep {

/// For all the bytes that are kept in memory.
inline constexpr std::size_t kMaxMediaBytes = std::size_t{2} << 30;

/// The files of a folder or vault that the rule names, with the hash of their inventory. A folder
/// that differs from the rule's own inventory is bad input, which names the files.
absl::StatusOr<Media> read_media_folder(const MediaRule& rule, const std::string& path,
                                        MediaContent content);

}  // namespace lockstep
