#include "oracle/libretro/input/frame_log.h"

#include <cstring>

#include "base/os/file.h"

namespace lockstep {

absl::StatusOr<FrameLog> FrameLog::create(const std::string& path) {
  FrameLog log;
  log.path_ = path;
  LOCKSTEP_ASSIGN(log.file_, Descriptor::open(path, Descriptor::Access::append, 0600));
  return log;
}

absl::StatusOr<std::vector<PadInput>> FrameLog::read(const std::string& path) {
  LOCKSTEP_ASSIGN(const std::string bytes, read_file(path));
  std::vector<PadInput> frames(bytes.size() / sizeof(PadInput));
  if (!frames.empty()) std::memcpy(frames.data(), bytes.data(), frames.size() * sizeof(PadInput));
  return frames;
}

absl::Status FrameLog::add(const PadInput& input) {
  ++frames_;
  return write_all(file_.get(), {reinterpret_cast<const char*>(&input), sizeof input}, path_);
}

absl::Status FrameLog::take_back(std::uint64_t frames) {
  frames_ -= frames;
  return file_.resize(frames_ * sizeof(PadInput), path_);
}

}  // namespace lockstep
