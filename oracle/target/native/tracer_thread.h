#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "base/os/descriptor.h"

namespace lockstep::native {

/// A thread that does one job at a time for others. Linux lets only the thread that began to trace
/// a process control it, and kills the process when that thread ends.
class TracerThread {
 public:
  TracerThread();
  ~TracerThread();

  /// `job` must last until finish() has returned.
  void begin(const std::function<void()>& job);
  /// Readable once the job is done.
  [[nodiscard]] int done() const { return done_.get(); }
  /// Waits for that.
  void finish();

 private:
  void serve();

  Descriptor asked_;
  Descriptor done_;
  std::atomic<const std::function<void()>*> job_ = nullptr;
  std::thread thread_;
};

}  // namespace lockstep::native
