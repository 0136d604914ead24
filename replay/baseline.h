#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "base/status.h"
#include "replay/replayer.h"

namespace lockstep {

/// Known divergences: for each trace, the frame on which each field first differs. Traces are
/// named relative to the baseline's file. Results must come from keep_going replays.
class ReplayBaseline {
 public:
  static absl::StatusOr<ReplayBaseline> load(const std::string& path);
  static absl::Status save(const std::string& path, std::span<const ReplayResult> results);

  /// Sets matches_baseline if no divergence is new or earlier, and adds warnings that say which
  /// are.
  void judge(ReplayResult& result) const;

 private:
  std::string folder_;
  std::map<std::string, std::map<std::string, std::uint64_t>> known_;
};

}  // namespace lockstep
