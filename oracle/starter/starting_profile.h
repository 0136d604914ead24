#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace lockstep {

/// A profile for an original that runs as it is, and from which to find its values.
struct StartingProfile {
  /// `bytes` are those of the file `original`, and `path` is where the profile will be saved.
  static absl::StatusOr<StartingProfile> of(std::string_view bytes, const std::string& original,
                                            const std::string& path);

  std::string description;  ///< Of the original, such as "a Game Boy ROM".
  std::string text;
  std::vector<std::string> notes;     ///< What the user has yet to do or to install.
  std::vector<std::string> commands;  ///< To try next, for a shell.
};

}  // namespace lockstep
