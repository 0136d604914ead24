#pragma once

#include <atomic>
#include <chrono>
#include <string>

namespace lockstep {

/// Shows progress on stderr: one line that is redrawn on a terminal, else an occasional log line.
class ProgressLine {
 public:
  explicit ProgressLine(std::chrono::milliseconds log_interval = std::chrono::seconds(10));
  ~ProgressLine() { erase(); }

  /// For a process whose parent shows the progress.
  static void silence_all();

  void show(const std::string& text);
  /// Call it, from any thread, before printing anything else.
  void erase();

 private:
  bool on_terminal_;
  std::atomic<bool> is_drawn_ = false;
  std::chrono::milliseconds log_interval_;
  std::chrono::steady_clock::time_point last_logged_ = std::chrono::steady_clock::now();
};

}  // namespace lockstep
