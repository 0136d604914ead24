#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <sys/types.h>

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "base/status.h"

namespace lockstep {

/// A small process between this one and a child. It adopts whatever the child leaves behind, in any
/// group or session, and kills it all when this object ends or this process dies.
class Reaper {
 public:
  /// Starts the child and returns 0, or else an errno. It runs in the reaper and must not allocate.
  using Spawn = std::function<int(pid_t& child)>;

  /// An error names `subject`.
  static absl::StatusOr<std::unique_ptr<Reaper>> start(Spawn spawn, std::string_view subject);
  Reaper(const Reaper&) = delete;
  ~Reaper();

  [[nodiscard]] pid_t child() const { return child_; }
  /// As waitpid gives it; nothing while the child runs.
  [[nodiscard]] std::optional<int> wait_status() const;
  /// Returns once every descendant has gone.
  void kill_all();

 private:
  static constexpr int kRunning = -1;

  explicit Reaper(Spawn spawn);
  void lend_thread();
  void run();
  bool reap_the_dead();

  Spawn spawn_;
  pid_t owner_;
  std::optional<pthread_t> thread_;
  sem_t started_{};
  std::atomic<pid_t> id_ = -1;
  pid_t child_ = -1;
  int error_ = 0;
  std::atomic<int> wait_status_ = kRunning;
};

}  // namespace lockstep
