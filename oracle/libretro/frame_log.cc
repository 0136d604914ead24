#include "oracle/libretro/frame_log.h"

#include <fcntl.h>

#include <cstring>

#include "base/os/file.h"

namespace lockstep {

absl::StatusOr<FrameLog> FrameLog::create(const std::string& path) {
  FrameLog log;
  log.path_ = path;
  log.file_ =
      Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600));
  if (!log.file_.is_open()) return errno_failure(path);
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
  const auto size = static_cast<off_t>(frames_ * sizeof(PadInput));
  return ::ftruncate(file_.get(), size) == 0 ? absl::OkStatus() : errno_failure(path_);
}

}  // namespace lockstep
