#pragma once

#include <optional>
#include <string>

#include "base/status.h"
#include "oracle/runtime.h"

namespace lockstep {

/// The runtime "libretro:PROFILE". A mistake in the profile, a missing core and a wrong ROM are bad
/// input. Each run, from one reset to the next, has a process and an empty folder of its own.
/// The time-out bounds each video frame, so it does not limit a hold.
absl::StatusOr<AdapterFactory> open_libretro(const std::string& profile_path,
                                             const RuntimeOptions& options, RuntimeTraits& traits);

/// What Lockstep's own tools may ask of a core beyond the protocol; see HostOptions.
struct CoreExtras {
  std::string frame_log;
  bool whole_memory = false;
};

absl::StatusOr<AdapterFactory> open_libretro(const std::string& profile_path,
                                             const RuntimeOptions& options,
                                             const CoreExtras& extras);

/// The profile that a runtime's spelling names, if it is a libretro runtime.
[[nodiscard]] std::optional<std::string> libretro_profile_in(const std::string& spelling);

}  // namespace lockstep
