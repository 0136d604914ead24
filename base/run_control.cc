#include "base/run_control.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/os/interrupt.h"

namespace lockstep {
namespace {

constexpr std::chrono::seconds kReplyGrace{2};

thread_local PendingRequest* pending_request = nullptr;

}  // namespace

bool RunControl::is_interrupted() const {
  return was_interrupted() || (interrupted_ && interrupted_());
}

absl::Status RunControl::check() const {
  if (is_interrupted()) return absl::CancelledError(cut::kInterrupted);
  const Deadline end = deadline_;
  const bool is_late = end != Deadline::max() && std::chrono::steady_clock::now() >= end;
  return is_late ? absl::CancelledError(cut::kMaxTime) : absl::OkStatus();
}

void RunControl::add(Caveat caveat) {
  const std::lock_guard lock(mutex_);
  const auto place = std::ranges::lower_bound(caveats_, caveat.text, {}, &Caveat::text);
  if (place == caveats_.end() || *place != caveat) caveats_.insert(place, std::move(caveat));
}

std::vector<Caveat> RunControl::caveats() const {
  const std::lock_guard lock(mutex_);
  return caveats_;
}

PendingRequest::PendingRequest(const RunControl& control)
    : control_(control), outer_(std::exchange(pending_request, this)) {}

PendingRequest::~PendingRequest() { pending_request = outer_; }

bool PendingRequest::should_abandon() {
  PendingRequest* const request = pending_request;
  if (request == nullptr) return false;
  absl::Status reason = request->control_.check();
  if (reason.ok()) return false;
  if (!request->grace_ends_) request->grace_ends_ = deadline_in(kReplyGrace);
  if (poll_time_ms(*request->grace_ends_) > 0) return false;
  request->abandoned_ = std::move(reason);
  return true;
}

}  // namespace lockstep
