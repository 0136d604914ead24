#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include <chrono>
#include "base/status.h"

namespace lockstep {

/// Most waits are shorter than a sleep and a wake-up.
void spin_briefly_until(const auto& ready) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
  while (!ready() && std::chrono::steady_clock::now() < end) {
  }
}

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

/// Calls `work(index)` for every index below `count`, on up to `threads` threads that take the
/// indices in rising order. Returns when all are done.
void for_each_in_parallel(std::size_t count, unsigned threads,
                          const std::function<void(std::size_t)>& work);

}  // namespace lockstep
