#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "replay/replayer.h"
#include "report/html/step_log.h"

namespace lockstep {

/// Gathers what a page shows of one replay, in bounded memory.
class ReplayPagePart {
 public:
  ReplayPagePart();

  /// The options, made to report to this object, which must stay in place during the replay.
  [[nodiscard]] ReplayOptions watching(ReplayOptions options);
  /// Plays the trace on the oracle up to the divergence, for a screenshot if it can give one.
  void take_screenshot(const std::string& trace, const Runtime& oracle);
  /// Frees the steps of a replay that has nothing to show.
  void finish();

  void write(const ReplayResult& result, const std::string& reproduce, JsonWriter& json) const;

 private:
  void observe(const ReplayedStep& step);

  StepWindow window_;
  RunOverview overview_;
  std::uint64_t seen_ = 0;
  std::uint64_t divergence_index_ = 0;  // Among the observed steps, from 1; 0 if there is none.
  std::string picture_;
  std::string screenshot_;
};

/// The three lists are parallel.
absl::Status write_replay_page(const std::string& path, std::span<const ReplayResult> results,
                               std::span<const ReplayPagePart> parts,
                               std::span<const std::string> reproduce);

}  // namespace lockstep
