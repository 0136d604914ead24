#include "base/os/threads.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>
#include <filesystem>

#include "base/os/file.h"

namespace lockstep {
namespace {

std::filesystem::directory_iterator own_threads() {
  std::error_code ignored;
  return {"/proc/self/task", ignored};
}

std::size_t running_thread_count() {
  std::size_t count = 0;
  for (const auto& thread : own_threads()) {
    const std::string status = read_file(thread.path() / "stat").value_or("");
    const std::size_t name_end = status.rfind(')');
    if (name_end != std::string::npos && status.compare(name_end, 3, ") R") == 0) ++count;
  }
  return count;
}

}  // namespace

std::size_t own_thread_count() {
  return static_cast<std::size_t>(std::distance(own_threads(), {}));
}

void wait_for_other_threads(std::chrono::milliseconds least, std::chrono::milliseconds most) {
  for (std::chrono::milliseconds waited{}; waited < most; ++waited) {
    if (waited >= least && running_thread_count() <= 1) return;
    // The library's own sleep may have been replaced by a virtual one.
    const timespec millisecond{0, 1'000'000};
    ::syscall(SYS_nanosleep, &millisecond, nullptr);
  }
}

}  // namespace lockstep
