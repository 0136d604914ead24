#pragma once

#include <string>

#include "base/json_document.h"
#include "oracle/target/profile.h"

namespace lockstep::target {

/// Finds and checks a profile's "program", "libraries" and "media", and gives the profile their
/// symbols and its provenance. Returns the variables of all scenarios. `path` is the profile's, and
/// `chosen_media` the user's choice, if any.
absl::StatusOr<Variables> find_originals(const JsonDocument& document, const std::string& path,
                                         const std::string& chosen_media, Profile& profile);

}  // namespace lockstep::target
