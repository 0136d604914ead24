#include "report/traversal_progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

#include "base/cat.h"
#include "base/text.h"

namespace lockstep {
namespace {

std::string progress_text(const TraversalProgress& progress) {
  return cat(progress.stage.empty() ? "" : excerpt(progress.stage, 24) + ": ", progress.phase,
             ": depth ", progress.depth, ", ", counted(progress.states, "state"), ", ",
             with_commas(progress.states_per_second), "/s, memory ", progress.memory_bytes >> 20,
             "M, disk ", progress.disk_bytes >> 20, "M");
}

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 120;
}

}  // namespace

ProgressDisplay::ProgressDisplay(std::chrono::milliseconds log_interval)
    : on_terminal_(isatty(STDERR_FILENO) != 0), log_interval_(log_interval) {}

void ProgressDisplay::show(const TraversalProgress& progress) {
  const auto now = std::chrono::steady_clock::now();
  if (on_terminal_) {
    const std::string line = progress_text(progress).substr(0, terminal_columns() - 1);
    std::fprintf(stderr, "\r%s\x1b[K", line.c_str());
    is_drawn_ = true;
  } else if (now - last_logged_ >= log_interval_) {
    std::fprintf(stderr, "lockstep: %s\n", progress_text(progress).c_str());
    last_logged_ = now;
  }
}

void ProgressDisplay::erase() {
  if (is_drawn_) std::fputs("\r\x1b[K", stderr);
  is_drawn_ = false;
}

}  // namespace lockstep
