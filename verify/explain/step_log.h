#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "oracle/target/native/step_recorder.h"
#include "verify/explain/explain.h"
#include "verify/explain/side.h"

namespace lockstep::explain {

/// What one side did in some steps.
struct StepLog {
  struct ValueWrite {
    std::size_t difference = 0;  ///< Its index in the origin.
    Tick tick = 0;
    std::string before;
    std::string after;
    std::size_t recorded = 0;  ///< Its index in the record.
  };

  /// Without the frames of the host of a model.
  [[nodiscard]] std::vector<target::Frame> frames(std::span<const std::uint64_t> stack) const;
  [[nodiscard]] const native::StepRecord::Write& recorded(const ValueWrite& write) const {
    return record.writes[write.recorded];
  }

  bool is_recorded = false;
  bool is_of_model = false;
  native::StepRecord record;
  std::vector<ValueWrite> writes;
  std::vector<target::CodeFile*> code;  ///< The game's own files.
};

struct WatchRequest {
  std::size_t side = kActual;
  std::size_t first = 0;  ///< The first and the last step, where the reset is step 0.
  std::size_t last = 0;
  std::span<const Difference> differences;
  std::set<std::string> traced_functions;
  bool protects_pages = false;
};

/// The files that hold the game's own code; none unless it can be traced.
[[nodiscard]] std::vector<target::CodeFile*> code_of(const Side& side, target::CodeFiles& files);

/// Plays the steps once more, and records them if the side can be traced.
absl::StatusOr<StepLog> watch_steps(Side& side, const WatchRequest& request,
                                    target::CodeFiles& files);

}  // namespace lockstep::explain
