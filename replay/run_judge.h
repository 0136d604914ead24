#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include <span>
#include "replay/judge/comparison_gaps.h"
#include "replay/replayer.h"

namespace lockstep {

/// Judges a run of two sides, reply by reply, into a ReplayResult. The expected side is a
/// recording; the actual one is a runtime for `replay`, and another recording for `diff`.
class RunJudge {
 public:
  /// Sees every reset and step, up to ReplayOptions::steps_after_divergence past the divergence.
  using Observer = std::function<void(const Request&, const Reply& expected, const Reply& actual,
                                      bool is_first_divergence)>;
  /// Where the actual side stands after a request.
  struct Position {
    Tick tick = 0;
    std::uint64_t sequence = 0;
  };

  /// How many commands a divergence shows.
  static constexpr std::size_t kRecentCommands = 5;

  /// The options and the result must outlive it.
  RunJudge(const ReplayOptions& options, ReplayResult& result, Observer observer,
           ShiftDetector shift = {});

  [[nodiscard]] bool wants_more() const {
    if (!result_.divergence) return true;
    return !lost_track_ && (options_.keep_going || (shift_.wants_more() && !drop_shift_) ||
                            steps_after_ < options_.steps_after_divergence);
  }

  /// Before the reply to an accepted reset or restore.
  void begin_run();
  /// Before the reply to a step. Unless `keeps_command`, the command is copied.
  void begin_step(const Request& step, bool keeps_command);
  /// `others` are differences outside the replies, such as another command.
  void judge(const Request& request, const Reply& expected, const Reply& actual, Position position,
             std::vector<FieldDifference> others = {});
  /// In place of judge, for two replies that are known to be the same.
  void accept(const Request& request, const Reply& both, bool state_compared);
  /// Likewise for a run of steps whose states were all compared, given its last few requests and
  /// its last reply. The observer does not see them.
  void accept_steps(std::uint64_t count, std::span<const Request> last, const Reply& both);
  /// Whether accept would miss nothing, if the expected side gives just these keys.
  [[nodiscard]] bool may_accept(const Reply& actual, KeySet expected_keys) const {
    return !result_.divergence && gaps_.would_learn_nothing(actual, expected_keys);
  }
  void note_divergence(Divergence divergence, Position position);
  /// A step of the expected side that is only read, since the run has ended.
  void skip_step(const Reply& expected);

  [[nodiscard]] std::uint64_t steps_read() const { return steps_read_; }
  /// The count of steps up to the divergence.
  [[nodiscard]] std::uint64_t diverged_frame() const { return diverged_frame_; }
  /// After finish: the shift that the divergence's notes tell of.
  [[nodiscard]] const std::optional<ShiftDetector::Shift>& shift() const { return found_shift_; }

  /// Settles what was in doubt. It is bad input if the mask left nothing to compare.
  absl::Status finish();
  /// Adds the caveats, with the sides named as in "the trace", and gives the verdict.
  void conclude(const std::string& expected_side, const std::string& actual_side,
                std::vector<Caveat> others);

 private:
  struct RecentStep {
    std::uint64_t sequence = 0;
    Tick tick = 0;
    const Command* command = nullptr;
    Command copy;
  };
  // The first step on which one side lacked a key that it may never give.
  struct Doubt {
    KeySet key;
    std::uint64_t frame;
    Divergence divergence;
  };

  [[nodiscard]] bool is_counting() const { return !result_.divergence || options_.keep_going; }
  void count(const Request& request, const Reply& expected, bool state_compared);
  void move_on(const Request& request, const Reply& expected, const Reply& actual, bool is_first);
  void uphold_doubts();
  [[nodiscard]] Divergence located(Divergence divergence, Position position) const;
  void note_fields(const Divergence& divergence, std::uint64_t frame);
  [[nodiscard]] bool has_a_field_left() const;

  const ReplayOptions& options_;
  ReplayResult& result_;
  Observer observer_;

  Reply previous_;
  std::array<RecentStep, kRecentCommands> recent_;
  std::size_t recent_count_ = 0;
  std::uint64_t steps_read_ = 0;
  std::uint64_t steps_refused_ = 0;
  ComparisonGaps gaps_;
  std::vector<Doubt> doubts_;

  // From the first divergence on.
  std::uint64_t diverged_frame_ = 0;
  std::uint64_t shifted_frame_ = 0;
  std::uint64_t steps_after_ = 0;
  std::map<std::string, std::size_t, std::less<>> diverged_fields_;  // Their place in the result.
  ShiftDetector shift_;
  std::optional<ShiftDetector::Shift> found_shift_;
  bool drop_shift_ = false;
  bool lost_track_ = false;

  // What has been verified.
  bool step_is_hashed_ = true;
  bool is_verified_ = true;
  bool has_unverified_run_ = false;
  bool saw_state_ = false;
  bool compared_state_ = false;
};

}  // namespace lockstep
