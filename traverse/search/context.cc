#include "traverse/search/context.h"
#include "base/os/host.h"

namespace lockstep {

absl::Status SearchContext::poll(unsigned worker) {
  LOCKSTEP_TRY(control->check());
  const Clock::time_point now = Clock::now();
  if (worker == 0 && on_progress && now - last_report_ > std::chrono::milliseconds(250)) {
    last_report_ = now;
    progress.memory_bytes = resident_bytes();
    progress.disk_bytes = disk.bytes;
    on_progress(progress);
  }
  return absl::OkStatus();
}

void SearchContext::share_caveats() {
  for (const std::string& bytes : cluster.gather(encode(control->caveats()))) {
    for (Caveat& caveat : decode<std::vector<Caveat>>(bytes).value_or(std::vector<Caveat>())) {
      control->add(std::move(caveat));
    }
  }
}

}  // namespace lockstep
