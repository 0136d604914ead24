#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/os/descriptor.h"
#include "base/status.h"
#include "oracle/libretro/input/pads.h"

namespace lockstep {

/// The input of every video frame since power-on, in a scratch file that is always up to date.
/// It carries a run from the core's process to its parent, and is never kept.
class FrameLog {
 public:
  static absl::StatusOr<FrameLog> create(const std::string& path);
  static absl::StatusOr<std::vector<PadInput>> read(const std::string& path);

  absl::Status add(const PadInput& input);
  absl::Status take_back(std::uint64_t frames);

 private:
  std::string path_;
  Descriptor file_;
  std::uint64_t frames_ = 0;
};

}  // namespace lockstep
