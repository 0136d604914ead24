#include "traverse/search/context.h"

namespace lockstep {

absl::Status SearchContext::poll(unsigned worker) {
  if (interrupted && interrupted()) return absl::CancelledError(cut::kInterrupted);
  const Clock::time_point now = Clock::now();
  if (now >= deadline) return absl::CancelledError(cut::kMaxTime);
  if (worker == 0 && on_progress && now - last_report_ > std::chrono::milliseconds(250)) {
    last_report_ = now;
    progress.memory_bytes = resident_bytes();
    progress.disk_bytes = disk.bytes;
    on_progress(progress);
  }
  return absl::OkStatus();
}

}  // namespace lockstep
