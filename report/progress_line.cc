#include "report/progress_line.h"

#include <cstdio>

#include "base/os/descriptor.h"
#include "base/text.h"

namespace lockstep {
namespace {

bool progress_is_silenced = false;

std::size_t terminal_columns() {
  const std::size_t width = terminal_width(kStandardError);
  return width > 0 ? width : 120;
}

}  // namespace

ProgressLine::ProgressLine(std::chrono::milliseconds log_interval)
    : on_terminal_(is_terminal(kStandardError)), log_interval_(log_interval) {}

void ProgressLine::silence_all() { progress_is_silenced = true; }

void ProgressLine::show(const std::string& text) {
  if (progress_is_silenced) return;
  const auto now = std::chrono::steady_clock::now();
  if (on_terminal_) {
    const std::string line = printable(text).substr(0, terminal_columns() - 1);
    std::fprintf(stderr, "\r%s\x1b[K", line.c_str());
    is_drawn_ = true;
  } else if (now - last_logged_ >= log_interval_) {
    std::fprintf(stderr, "lockstep: %s\n", printable(text).c_str());
    last_logged_ = now;
  }
}

void ProgressLine::erase() {
  if (is_drawn_) std::fputs("\r\x1b[K", stderr);
  is_drawn_ = false;
}

}  // namespace lockstep
