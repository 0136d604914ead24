#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "base/status.h"

namespace lockstep {

/// Threads that stay ready between jobs, since a search runs hundreds of jobs a second.
class ThreadPool {
 public:
  using Task = std::function<absl::Status(unsigned worker, std::size_t index)>;

  /// The calling thread is worker 0.
  explicit ThreadPool(unsigned workers);
  ~ThreadPool();

  [[nodiscard]] unsigned workers() const { return static_cast<unsigned>(threads_.size()) + 1; }

  /// Runs the task for each index below `count`, and stops early at an error, which it returns.
  /// A job that is not `worth_sharing` stays on the calling thread.
  absl::Status run(std::size_t count, bool worth_sharing, const Task& task);

 private:
  void serve(unsigned worker);
  void drain(unsigned worker);

  std::mutex mutex_;
  std::condition_variable job_started_;
  std::condition_variable helper_left_;
  std::atomic<std::uint64_t> job_number_ = 0;
  std::atomic<unsigned> helpers_ = 0;
  bool joinable_ = false;
  bool closing_ = false;

  const Task* task_ = nullptr;
  std::size_t count_ = 0;
  std::atomic<std::size_t> next_ = 0;
  absl::Status failure_;
  std::vector<std::thread> threads_;
};

}  // namespace lockstep
