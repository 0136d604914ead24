#include "oracle/libretro/player.h"

#include "base/cat.h"
#include "base/text.h"
#include "oracle/keys.h"

namespace lockstep {

using TickKind = TickRule::Kind;

// The keys after it, such as Alt and F12, may be commands to the core itself.
constexpr unsigned kLastArrowKey = 276;

absl::Status Player::begin(const LibretroScenario& scenario, std::uint64_t seed) {
  for (const StartStep& step : scenario.start) LOCKSTEP_TRY(take_step(step, seed));
  run_ = {};
  return scenario.waits ? settle() : absl::OkStatus();
}

absl::Status Player::take_step(const StartStep& step, std::uint64_t seed) {
  if (step.target) return step.target->set(core_.memory(), step.value.value_or(seed));
  if (const std::string fault = core_.ports().fault_in(step.input); !fault.empty()) {
    return bad_input(cat(step.place, ": ", fault));
  }
  for (std::uint32_t frame = 0;; ++frame) {
    LOCKSTEP_ASSIGN(const bool is_done,
                    step.until ? step.until->holds(core_.memory()) : frame == step.frames);
    if (is_done) return absl::OkStatus();
    if (frame == step.frames) {
      return bad_input(
          cat(step.place, ": \"until\" does not hold within ", counted(frame, "frame")));
    }
    LOCKSTEP_TRY(run(step.input));
    LOCKSTEP_TRY(commit(step.input));
  }
}

absl::Status Player::press(const Press& press) {
  for (std::uint32_t held = 0; held < press.hold; ++held) {
    LOCKSTEP_ASSIGN(const bool has_ended, held > 0 ? is_over() : false);
    if (has_ended) break;
    LOCKSTEP_TRY(press.counts_frames ? play_frame(press.input) : play_tick(press.input));
  }
  return absl::OkStatus();
}

absl::Status Player::play_tick(const PadInput& input) {
  if (!run_.is_settled) {
    LOCKSTEP_TRY(settle());
    LOCKSTEP_ASSIGN(const bool has_ended, is_over());
    if (has_ended) return absl::OkStatus();
  }
  run_.core_before_pause.clear();
  for (std::uint32_t lag = 0;; ++lag) {
    LOCKSTEP_ASSIGN(const bool was_tick, run_and_judge(input));
    LOCKSTEP_TRY(commit(input));
    // The marker has shown already that this frame is a tick.
    if (was_tick || profile_.tick.kind == TickKind::overwrites) break;
    LOCKSTEP_ASSIGN(const bool has_ended, is_over());
    if (has_ended) break;
    if (lag == profile_.tick.max_lag) return no_tick();
  }
  ++run_.tick;
  run_.frames_since_tick = 0;
  return settle();
}

absl::Status Player::play_frame(const PadInput& input) {
  LOCKSTEP_TRY(take_pause_back());
  run_.is_settled = false;
  if (input.console == PadInput::Console::reset) LOCKSTEP_TRY(core_.press_reset());
  if (input.console == PadInput::Console::power) LOCKSTEP_TRY(core_.cycle_power());
  bool was_marked = false;
  if (profile_.tick.kind == TickKind::overwrites) {
    LOCKSTEP_TRY(core_.save(before_));
    LOCKSTEP_ASSIGN(was_marked, overwrites_marker(input));
  }
  LOCKSTEP_ASSIGN(const bool was_tick, run_and_judge(input));
  LOCKSTEP_TRY(commit(input));
  if (was_tick || was_marked) {
    ++run_.tick;
    run_.frames_since_tick = 0;
  }
  return absl::OkStatus();
}

absl::Status Player::settle() {
  run_.is_settled = true;
  if (!profile_.tick.waits()) return absl::OkStatus();
  for (std::uint32_t lag = 0;; ++lag) {
    LOCKSTEP_ASSIGN(const bool has_ended, is_over());
    if (has_ended) return absl::OkStatus();
    LOCKSTEP_ASSIGN(const bool ran, run_unless_tick());
    if (!ran) return absl::OkStatus();
    if (lag == 0) run_.core_before_pause = before_;
    LOCKSTEP_TRY(commit({}));
    if (lag == profile_.tick.max_lag) return no_tick();
  }
}

absl::Status Player::take_pause_back() {
  if (run_.core_before_pause.empty()) return absl::OkStatus();
  LOCKSTEP_TRY(core_.restore(std::exchange(run_.core_before_pause, {})));
  const std::uint64_t frames = std::exchange(run_.frames_since_tick, 0);
  if (frames_) *frames_ -= frames;
  return log_ != nullptr ? log_->take_back(frames) : absl::OkStatus();
}

// Runs the next frame if it is a lag frame, and leaves the state from before it in before_.
absl::StatusOr<bool> Player::run_unless_tick() {
  const TickRule& rule = profile_.tick;
  if (rule.kind == TickKind::ready) {
    LOCKSTEP_ASSIGN(const bool is_ready, rule.condition.holds(core_.memory()));
    if (is_ready) return false;
    if (run_.core_before_pause.empty() && core_.can_save()) LOCKSTEP_TRY(core_.save(before_));
    LOCKSTEP_TRY(run({}));
    return true;
  }
  LOCKSTEP_TRY(core_.save(before_));
  shown_.keep(core_.screen());
  looked_ahead_ = true;
  LOCKSTEP_ASSIGN(const bool is_marked,
                  rule.kind == TickKind::overwrites ? overwrites_marker({}) : false);
  if (is_marked) return false;
  LOCKSTEP_ASSIGN(const bool was_tick, run_and_judge({}));
  if (was_tick) LOCKSTEP_TRY(core_.restore(before_));
  return !was_tick;
}

// Under "overwrites" this sees only a changed byte. The marker finds a write of the same value, and
// this finds a write of the marker's value, so together they miss none.
absl::StatusOr<bool> Player::run_and_judge(const PadInput& input) {
  const TickRule& rule = profile_.tick;
  Memory& memory = core_.memory();
  if (rule.kind == TickKind::ready) {
    absl::StatusOr<bool> was_ready = rule.condition.holds(memory);
    LOCKSTEP_TRY(run(input));
    return was_ready;
  }
  if (rule.kind == TickKind::pad_read) {
    LOCKSTEP_ASSIGN(const bool matters, core_.can_save() ? reads_pad() : true);
    LOCKSTEP_TRY(run(input));
    return matters && core_.ports().was_asked();
  }
  if (rule.kind == TickKind::frames || rule.kind == TickKind::when) {
    LOCKSTEP_TRY(run(input));
    if (rule.kind == TickKind::when) return rule.condition.holds(memory);
    return run_.frames_since_tick + 1 == rule.frames;
  }
  LOCKSTEP_ASSIGN(const Reading before, rule.value.get(memory));
  LOCKSTEP_TRY(run(input));
  LOCKSTEP_ASSIGN(const Reading after, rule.value.get(memory));
  return after != before;
}

// Tries a frame with a marker in place, and goes back to before_.
absl::StatusOr<bool> Player::overwrites_marker(const PadInput& input) {
  const Scalar& byte = profile_.tick.value;
  LOCKSTEP_ASSIGN(const Reading original, byte.get(core_.memory()));
  const WideInteger marker = original.number ^ 0x80;
  LOCKSTEP_TRY(byte.set(core_.memory(), marker));
  LOCKSTEP_TRY(run(input));
  LOCKSTEP_ASSIGN(const Reading after, byte.get(core_.memory()));
  LOCKSTEP_TRY(core_.restore(before_));
  return after.number != marker;
}

// Most cores ask for the pad in every frame, whatever the game does. So the next frame is tried
// with half of the buttons, with the other half and with none, to see whether RAM comes out the
// same.
absl::StatusOr<bool> Player::reads_pad() {
  const auto [first, end] = profile_.system.pad_registers;
  LOCKSTEP_TRY(core_.save(before_trial_));
  std::optional<std::uint64_t> outcome;
  for (const unsigned half : {0x5555, 0xAAAA, 0}) {
    PadInput trial = core_.ports().held();
    trial.pads.fill(static_cast<std::uint16_t>(profile_.pads.console_bits() & half));
    trial.device_buttons.fill(static_cast<std::uint16_t>(half));
    trial.keys = {};
    for (const KeyboardKey& key : all_keys()) {
      const bool is_tried = profile_.pads.has_keyboard() && key.symbol <= kLastArrowKey;
      if (is_tried) trial.keys[key.symbol / 16] |= half & 1U << key.symbol % 16;
    }
    LOCKSTEP_TRY(run(trial));
    const bool was_asked = core_.ports().was_asked();
    const std::uint64_t digest = core_.memory().digest(first, end);
    LOCKSTEP_TRY(core_.restore(before_trial_));
    if (!was_asked) return false;
    if (std::exchange(outcome, digest).value_or(digest) != digest) return true;
  }
  return false;
}

absl::Status Player::run(const PadInput& input) {
  LOCKSTEP_TRY(core_.run_frame(input, run_.tick));
  on_frame_();
  return absl::OkStatus();
}

// The frame that was just run stays.
absl::Status Player::commit(const PadInput& input) {
  ++run_.frames_since_tick;
  core_.ports().account_for(input, frames_);
  if (frames_) ++*frames_;
  looked_ahead_ = false;
  return log_ != nullptr ? log_->add(input) : absl::OkStatus();
}

absl::StatusOr<bool> Player::is_over() {
  LOCKSTEP_ASSIGN(const GameStatus status, profile_.map.status(core_.memory()));
  return status != GameStatus::running;
}

absl::Status Player::no_tick() const {
  return runtime_failure(cat(
      profile_.path, ": /tick: no tick in the ", counted(profile_.tick.max_lag, "frame"),
      " after tick ", run_.tick, "; check the rule, or raise \"max_lag\"",
      run_.tick > 0 ? "" : "; a title screen needs a scenario with \"start\" or \"wait\": false"));
}

absl::StatusOr<SavedRun> Player::save() {
  SavedRun run = run_;
  LOCKSTEP_TRY(core_.save(run.core));
  return run;
}

absl::Status Player::restore(SavedRun run) {
  LOCKSTEP_TRY(core_.restore(std::exchange(run.core, {})));
  run_ = std::move(run);
  frames_.reset();
  core_.screen().clear();
  looked_ahead_ = false;
  return absl::OkStatus();
}

}  // namespace lockstep
