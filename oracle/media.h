#pragma once

#include <string>
#include <vector>

#include "base/status.h"
#include "canonical/inventory_format.h"
#include "canonical/sha256.h"

namespace lockstep {

class JsonNode;

/// Which originals a runtime accepts, and where they usually are.
struct MediaRule {
  /// Reads the keys that docs/media.md lists. Relative paths are within `folder`.
  [[nodiscard]] static MediaRule read(const JsonNode& node, const std::string& folder);

  [[nodiscard]] bool is_for_folder() const { return !patterns.empty() || !inventory.empty(); }

  std::vector<Digest> accepted;  ///< Of the file, or of the folder's inventory.
  std::vector<std::string> places;
  std::vector<std::string> patterns{};  ///< The files of a folder that count.
  Inventory inventory{};                ///< What a folder must hold.
};

struct MediaFile {
  std::string path;  ///< Within the folder.
  std::string bytes;
};

struct Media {
  /// {"name","sha256"}, as a hello's provenance gives it.
  [[nodiscard]] std::string provenance_json() const;

  std::string path;
  std::string bytes;  ///< Of a file.
  Digest hash;
  std::vector<MediaFile> files{};  ///< Of a folder, sorted.
};

/// A program that reads its own folder has no use for the bytes, which may be gigabytes.
enum class MediaContent : std::uint8_t { kept, hashed_only };

/// Reads `chosen`, or else the first accepted one in the usual places. Anything else is bad input.
absl::StatusOr<Media> find_media(const MediaRule& rule, const std::string& chosen,
                                 MediaContent content = MediaContent::kept);

}  // namespace lockstep
