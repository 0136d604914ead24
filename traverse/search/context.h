#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "base/check.h"
#include "base/os/storage/data_file.h"
#include "base/run_control.h"
#include "base/thread_pool.h"
#include "traverse/cluster/cluster.h"
#include "traverse/progress.h"
#include "traverse/search/memory_plan.h"
#include "traverse/search/serialiser.h"
#include "traverse/search/time_limit.h"

namespace lockstep {

/// What one search has to work with, and what tells it to stop.
struct SearchContext {
  using Clock = std::chrono::steady_clock;

  SearchContext(Cluster& ranks, const MemoryPlan& memory, const std::string& scratch_folder)
      : cluster(ranks), plan(memory), pool(memory.workers), disk{scratch_folder} {}

  /// Cancelled if the search should stop. Any thread may ask; worker 0 also reports progress.
  absl::Status poll(unsigned worker);

  /// Collective. Gives each rank's control the caveats of all.
  void share_caveats();

  /// Collective. Folds every rank's value into one with T::merge, which must not mind the order.
  template <class T>
  T merged(T own) {
    if (cluster.size() == 1) return own;
    T total{};
    for (const std::string& bytes : cluster.gather(encode(own))) {
      const std::optional<T> part = decode<T>(bytes);
      LOCKSTEP_CHECK(part.has_value());
      total.merge(*part);
    }
    return total;
  }

  Cluster& cluster;
  const MemoryPlan plan;
  ThreadPool pool;
  Disk disk;

  std::shared_ptr<RunControl> control = std::make_shared<RunControl>();
  TimeLimit time_limit;
  TraversalProgress progress;
  std::function<void(const TraversalProgress&)> on_progress;
  /// For what the user should know at once, and which is no part of the result.
  std::function<void(const std::string&)> on_note = [](const std::string&) {};

 private:
  Clock::time_point last_report_ = Clock::now();
};

}  // namespace lockstep
