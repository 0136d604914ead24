#pragma once

#include <cstdint>
#include <string>

#include "base/status.h"
#include "replay/replayer.h"

namespace lockstep {

struct MovieExport {
  ReplayResult replay;
  std::uint64_t frames = 0;  ///< 0 if the replay diverged or failed: then nothing is written.
};

/// Replays a trace on a libretro runtime of a NES game, and writes the input of every video frame
/// of its last run, from power-on, as an FM2. An exec: runtime, which is FCEUX, writes the FM2
/// itself.
absl::StatusOr<MovieExport> export_fm2(const std::string& trace, const std::string& runtime,
                                       const RuntimeOptions& options, const FieldMask& mask,
                                       const std::string& path);

}  // namespace lockstep
