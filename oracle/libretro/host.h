#pragma once

#include <string>

#include "base/status.h"

namespace lockstep {

struct HostOptions {
  std::string profile;
  std::string media;
  /// An empty folder for the core.
  std::string folder;
  /// Where to keep a FrameLog; nowhere if empty.
  std::string frame_log;
  /// Give all RAM as the values, in the form of CoreMemory::dump.
  bool whole_memory = false;
};

/// The child process of a libretro runtime. Loads the core, and serves one run on descriptors 3 and
/// 4, which the core does not know of. Between replies, a line break says that frames still pass.
absl::Status run_libretro_host(const HostOptions& options);

}  // namespace lockstep
