#pragma once

#include <algorithm>
#include <chrono>

#include "base/channel.h"

namespace lockstep {

/// When each phase of a traversal must end. The later phases get a few seconds past the limit. Of
/// a long limit they also get the last tenth, or a search that is cut would never have witnesses.
class TimeLimit {
 public:
  TimeLimit() = default;
  /// From now; 0 for no limit.
  explicit TimeLimit(std::chrono::milliseconds limit)
      : end_(limit.count() > 0 ? deadline_in(limit) : Deadline::max()),
        reserve_(std::max(limit / 10 - 3 * kSecond, std::chrono::milliseconds(0))) {}

  [[nodiscard]] Deadline for_search() const { return shifted(-reserve_); }
  [[nodiscard]] Deadline for_analysis() const { return shifted(kSecond - reserve_ / 2); }
  [[nodiscard]] Deadline for_tracing() const { return shifted(2 * kSecond); }
  [[nodiscard]] Deadline for_files() const { return shifted(3 * kSecond); }

 private:
  static constexpr std::chrono::milliseconds kSecond{1000};

  [[nodiscard]] Deadline shifted(std::chrono::milliseconds by) const {
    return end_ == Deadline::max() ? end_ : end_ + by;
  }

  Deadline end_ = Deadline::max();
  std::chrono::milliseconds reserve_{0};
};

}  // namespace lockstep
