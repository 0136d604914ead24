#pragma once

#include <string>
#include <vector>

#include "base/status.h"
#include "canonical/sha256.h"

namespace lockstep {

class JsonNode;

/// Which originals a runtime accepts, and where they usually are.
struct MediaRule {
  /// Reads {"sha256":[...],"places":[...]}. Relative places are within `folder`.
  [[nodiscard]] static MediaRule read(const JsonNode& node, const std::string& folder);

  std::vector<Digest> accepted;
  std::vector<std::string> places;
};

struct Media {
  /// {"name","sha256"}, as a hello's provenance gives it.
  [[nodiscard]] std::string provenance_json() const;

  std::string path;
  std::string bytes;
  Digest hash;
};

/// Reads `chosen`, or else the first accepted file in the usual places. Anything else is bad input.
absl::StatusOr<Media> find_media(const MediaRule& rule, const std::string& chosen);

}  // namespace lockstep
