#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "base/caveat.h"
#include "base/channel.h"
#include "base/status.h"

namespace lockstep {

/// Why work ended early, as reports spell it. It travels as a cancelled status's message.
namespace cut {
inline constexpr char kMaxStates[] = "max_states";
inline constexpr char kMaxDepth[] = "max_depth";
inline constexpr char kMaxTime[] = "max_time";
inline constexpr char kInterrupted[] = "interrupted";
inline constexpr char kMemory[] = "memory";
}  // namespace cut

/// What all parts of one command share: when to stop, and the caveats so far. Any thread may use
/// it. Runtime::controlled_by applies it to every request of every copy of a runtime.
class RunControl {
 public:
  /// `interrupted` is asked often, beside the process's own signals.
  explicit RunControl(std::function<bool()> interrupted = {})
      : interrupted_(std::move(interrupted)) {}

  /// Each phase may have its own. Deadline::max() is no limit.
  void set_deadline(Deadline deadline) { deadline_ = deadline; }
  [[nodiscard]] Deadline deadline() const { return deadline_; }
  [[nodiscard]] bool is_interrupted() const;
  /// Cancelled, with cut::kInterrupted or cut::kMaxTime, once the work should stop.
  [[nodiscard]] absl::Status check() const;

  /// Keeps each caveat once.
  void add(Caveat caveat);
  /// Sorted, so that they do not depend on which thread came first.
  [[nodiscard]] std::vector<Caveat> caveats() const;

 private:
  std::function<bool()> interrupted_;
  std::atomic<Deadline> deadline_ = Deadline::max();
  mutable std::mutex mutex_;
  std::vector<Caveat> caveats_;
};

/// Lasts for one request to another process. If the work is told to stop meanwhile, this thread
/// waits only a little longer for the reply.
class PendingRequest {
 public:
  explicit PendingRequest(const RunControl& control);
  PendingRequest(const PendingRequest&) = delete;
  ~PendingRequest();

  /// For code that waits for a peer, which must ask at least a few times a second.
  [[nodiscard]] static bool should_abandon();
  /// Why it was abandoned; ok if it was not.
  [[nodiscard]] const absl::Status& abandoned() const { return abandoned_; }

 private:
  const RunControl& control_;
  PendingRequest* outer_;
  std::optional<Deadline> grace_ends_;
  absl::Status abandoned_;
};

}  // namespace lockstep
