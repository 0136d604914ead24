#pragma once

#include <map>
#include <string>

#include "base/status.h"
#include "oracle/libretro/profile.h"

namespace lockstep {

/// A profile with every file that it names found and read.
struct LibretroSetup {
  /// `media` is the user's copy of the game; if empty, the profile's places are tried.
  static absl::StatusOr<LibretroSetup> load(const std::string& profile_path,
                                            const std::string& media);
  /// Canonical JSON that names every file by its hash, and holds no path.
  [[nodiscard]] std::string provenance() const;

  LibretroProfile profile;
  std::string core_path;  ///< Absolute.
  Digest core_hash;
  Media media;
  std::map<std::string, Media> media_files;
  std::map<std::string, Media> system_files;
  std::map<std::string, Media> start_states;  ///< By scenario, unpacked.
};

/// The core's state that a scenario file holds.
absl::StatusOr<std::string> read_scenario_state(const std::string& path);

}  // namespace lockstep
