#pragma once

#include <string>
#include <vector>

#include "base/status.h"

namespace lockstep::starter {

/// The languages that a project can be in, the default first.
[[nodiscard]] std::vector<std::string> languages();

/// Writes a small working game, named after the last part of `folder`, which must be missing or
/// empty. Returns the shell commands that build and test it.
absl::StatusOr<std::vector<std::string>> create_project(const std::string& folder,
                                                        const std::string& language);

}  // namespace lockstep::starter
