#pragma once

#include <string>

#include "base/json_document.h"

namespace lockstep::target {

/// A profile, merged with those that it `extends`; docs/profiles.md gives the rules. Each node
/// still names the file and the line that it was written in.
/// The member of its "editions" that has that name, if any, is the last layer.
absl::StatusOr<JsonDocument> load_layers(const std::string& path, const std::string& edition = "");

}  // namespace lockstep::target
