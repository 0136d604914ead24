#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/status.h"
#include "oracle/media.h"

namespace lockstep {

/// The further files of a game, by the names that its core will ask for: those that a cue sheet or
/// a playlist names, and those of `rules`, which must have the hashes given there.
absl::StatusOr<std::map<std::string, Media>> find_media_files(
    const Media& main, const std::map<std::string, MediaRule>& rules);

/// The name under which a core gets the game. `extensions` are those that it knows, between bars.
/// Cores read meaning into a name, so it is a plain one unless it matters or `keeps_name`.
[[nodiscard]] std::string name_for_core(const std::string& path, std::string_view extensions,
                                        bool keeps_name);

}  // namespace lockstep
