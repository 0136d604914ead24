#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/status.h"
#include "oracle/libretro/core.h"
#include "oracle/libretro/input/frame_log.h"
#include "oracle/libretro/saved_state.h"

namespace lockstep {

/// Plays a core in game ticks or in video frames, as the profile's TickRule says.
///
/// Under a rule that waits, each tick is followed by the lag frames after it, with no button held.
/// A press that counts frames takes those back first, so that it can reach every frame.
class Player {
 public:
  /// `on_frame` is called whenever the core has finished a frame. `log` may be null.
  Player(Core& core, const LibretroProfile& profile, FrameLog* log, std::function<void()> on_frame)
      : core_(core), profile_(profile), log_(log), on_frame_(std::move(on_frame)) {}

  /// Brings a core that has not run yet to tick 0.
  absl::Status begin(const LibretroScenario& scenario, std::uint64_t seed);
  /// Stops early if the game is won or lost.
  absl::Status press(const Press& press);

  [[nodiscard]] Tick tick() const { return run_.tick; }
  [[nodiscard]] const Screen& screen() const { return looked_ahead_ ? shown_ : core_.screen(); }

  absl::StatusOr<SavedRun> save();
  absl::Status restore(SavedRun run);

 private:
  absl::Status take_step(const StartStep& step, std::uint64_t seed);
  absl::Status play_tick(const PadInput& input);
  absl::Status play_frame(const PadInput& input);
  absl::Status settle();
  absl::Status take_pause_back();

  absl::StatusOr<bool> run_unless_tick();
  absl::StatusOr<bool> run_and_judge(const PadInput& input);
  absl::StatusOr<bool> overwrites_marker(const PadInput& input);
  absl::StatusOr<bool> reads_pad();
  absl::Status run(const PadInput& input);
  absl::Status commit(const PadInput& input);
  absl::StatusOr<bool> is_over();
  [[nodiscard]] absl::Status no_tick() const;

  Core& core_;
  const LibretroProfile& profile_;
  FrameLog* log_;
  std::function<void()> on_frame_;
  SavedRun run_;        // But for `core`, which is in the core.
  std::string before_;  // The core, before the frame that is being tried.
  std::string before_trial_;
  std::optional<std::uint64_t> frames_ = 0;  // Since the run began; nothing after a restore.
  Screen shown_;
  bool looked_ahead_ = false;
};

}  // namespace lockstep
