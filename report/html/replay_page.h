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
  /// What that observer does, for a run that has no session. `command` is null at a reset.
  void add_step(std::uint64_t sequence, const Command* command, const Reply& expected,
                const Reply& actual, bool is_first_divergence);
  /// Plays the trace on the oracle up to the divergence, for a screenshot if it can give one.
  void take_screenshot(const std::string& trace, const Runtime& oracle);
  /// Frees the steps of a replay that has nothing to show.
  void finish();

  /// Frees them in any case: the page then has only the differing fields.
  void drop_steps();

  /// A brief part has no steps, timeline or pictures.
  void write(const ReplayResult& result, const std::string& reproduce, JsonWriter& json,
             bool is_brief = false) const;

 private:
  void observe(const ReplayedStep& step);

  StepWindow window_;
  RunOverview overview_;
  std::uint64_t seen_ = 0;
  std::uint64_t divergence_index_ = 0;  // Among the observed steps, from 1; 0 if there is none.
  std::vector<std::string> keys_;       // The mask's.
  std::string picture_;
  std::string screenshot_;
};

/// What a page is called, and its two sides.
struct PageNames {
  std::string title = "Replay";
  std::string expected = "Trace";
  std::string actual = "Runtime";
};

/// The three lists are parallel. The page's size is bounded, however many they hold. `more` is
/// empty, or further members of the page's data with a comma before each.
absl::Status write_replay_page(const std::string& path, std::span<const ReplayResult> results,
                               std::span<const ReplayPagePart> parts,
                               std::span<const std::string> reproduce, const PageNames& names = {},
                               const std::string& more = "");

}  // namespace lockstep
