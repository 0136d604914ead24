#include "base/thread_pool.h"

#include <algorithm>

namespace lockstep {

ThreadPool::ThreadPool(unsigned workers) {
  for (unsigned worker = 1; worker < workers; ++worker) {
    threads_.emplace_back([this, worker] { serve(worker); });
  }
}

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    ++job_number_;
  }
  job_started_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

absl::Status ThreadPool::run(std::size_t count, bool worth_sharing, const Task& task) {
  if (!worth_sharing || count < 2 || threads_.empty()) {
    for (std::size_t index = 0; index < count; ++index) LOCKSTEP_TRY(task(0, index));
    return absl::OkStatus();
  }
  std::unique_lock lock(mutex_);
  task_ = &task;
  count_ = count;
  next_ = 0;
  joinable_ = true;
  ++job_number_;
  lock.unlock();
  job_started_.notify_all();
  drain(0);

  const auto alone = [this] { return helpers_ == 0; };
  spin_briefly_until(alone);
  lock.lock();
  joinable_ = false;
  helper_left_.wait(lock, alone);
  return std::exchange(failure_, absl::OkStatus());
}

void ThreadPool::serve(unsigned worker) {
  for (std::uint64_t served = 0;;) {
    const auto has_updates = [&] { return job_number_ != served; };
    spin_briefly_until(has_updates);
    std::unique_lock lock(mutex_);
    job_started_.wait(lock, has_updates);
    if (closing_) return;
    served = job_number_;
    if (!joinable_) continue;
    ++helpers_;
    lock.unlock();
    drain(worker);
    lock.lock();
    --helpers_;
    lock.unlock();
    helper_left_.notify_one();
  }
}

void ThreadPool::drain(unsigned worker) {
  for (std::size_t index = next_++; index < count_; index = next_++) {
    const absl::Status status = (*task_)(worker, index);
    if (status.ok()) continue;
    next_ = count_;
    const std::lock_guard lock(mutex_);
    failure_.Update(status);
  }
}

void for_each_in_parallel(std::size_t count, unsigned threads,
                          const std::function<void(std::size_t)>& work) {
  const auto task = [&](unsigned, std::size_t index) {
    work(index);
    return absl::OkStatus();
  };
  ThreadPool pool(static_cast<unsigned>(std::min<std::size_t>(threads, count)));
  pool.run(count, true, task).IgnoreError();
}

}  // namespace lockstep
