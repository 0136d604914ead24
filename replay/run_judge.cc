#include "replay/run_judge.h"

#include <algorithm>

#include "base/cat.h"
#include "base/text.h"
#include "replay/judge/comparison.h"

namespace lockstep {

RunJudge::RunJudge(const ReplayOptions& options, ReplayResult& result, Observer observer,
                   ShiftDetector shift)
    : options_(options),
      result_(result),
      observer_(std::move(observer)),
      gaps_(options.mask),
      shift_(std::move(shift)) {}

void RunJudge::begin_run() {
  has_unverified_run_ |= !is_verified_;
  is_verified_ = true;
  step_is_hashed_ = true;
  recent_count_ = 0;
  previous_.clear();
  drop_shift_ = drop_shift_ || (result_.divergence && shift_.wants_more());
}

void RunJudge::begin_step(const Request& step, bool keeps_command) {
  ++steps_read_;
  if (is_counting()) ++result_.frames;
  if (result_.divergence) ++steps_after_;
  step_is_hashed_ = false;
  if (result_.is_of_logs) return;
  RecentStep& recent = recent_[recent_count_++ % kRecentCommands];
  recent.sequence = step.sequence;
  recent.tick = step.tick;
  recent.command = keeps_command ? &step.command : &(recent.copy = step.command);
}

void RunJudge::judge(const Request& request, const Reply& expected, const Reply& actual,
                     Position position, std::vector<FieldDifference> others) {
  const bool is_step = request.op == Request::Op::step;
  if (is_step && !expected.ok() && !actual.ok()) ++steps_refused_;
  const auto compare = [&](KeySet keys) {
    return compare_replies(expected, actual, options_.mask, previous_.values, keys);
  };
  const KeySet keys = ComparisonGaps::keys_for(expected, actual, is_step, gaps_.shared_keys());
  const KeySet doubted = gaps_.observe(expected, actual, is_step, keys);
  for (const OptionalKey& key : kOptionalKeys) {
    if ((doubted & key.bit) == 0) continue;
    doubts_.push_back(
        {key.bit, steps_read_, located(*compare(keys | key.bit).divergence, position)});
  }
  Comparison comparison =
      compare(ComparisonGaps::keys_for(expected, actual, is_step, gaps_.shared_keys()));
  if (!others.empty()) {
    if (!comparison.divergence) comparison.divergence.emplace();
    std::vector<FieldDifference>& fields = comparison.divergence->fields;
    fields.insert(fields.begin(), others.begin(), others.end());
  }
  const bool is_first = comparison.divergence && !result_.divergence;
  count(request, expected, comparison.state_compared);
  if (is_first) {
    shift_.add(previous_, previous_);
    shifted_frame_ = steps_read_;
  }
  if (comparison.divergence) {
    if (expected.ok() != actual.ok()) lost_track_ = true;
    note_divergence(*std::move(comparison.divergence), position);
  }
  if (result_.divergence && !drop_shift_ && expected.has_state()) shift_.add(expected, actual);
  move_on(request, expected, actual, is_first);
  uphold_doubts();
}

void RunJudge::accept(const Request& request, const Reply& both, bool state_compared) {
  count(request, both, state_compared);
  move_on(request, both, both, false);
}

void RunJudge::accept_steps(std::uint64_t count, std::span<const Request> last, const Reply& both) {
  const std::uint64_t earlier = count - last.size();
  steps_read_ += earlier;
  result_.frames += earlier;
  result_.hashed_frames += earlier;
  for (const Request& step : last) {
    begin_step(step, false);
    accept(step, both, true);
  }
}

void RunJudge::count(const Request& request, const Reply& expected, bool state_compared) {
  if (state_compared && !step_is_hashed_ && is_counting()) ++result_.hashed_frames;
  step_is_hashed_ |= state_compared;
  saw_state_ |= expected.has_state();
  compared_state_ |= state_compared;
  if (state_compared || (request.op == Request::Op::step && expected.ok())) {
    is_verified_ = state_compared;
  }
}

void RunJudge::move_on(const Request& request, const Reply& expected, const Reply& actual,
                       bool is_first) {
  if (observer_ && steps_after_ <= options_.steps_after_divergence) {
    observer_(request, expected, actual, is_first);
  }
  if (!expected.ok()) return;
  const Reply& known = expected.values.empty() ? actual : expected;
  previous_.values = known.values;
  previous_.hash = known.hash;
}

// A side that has now given a key was not ignorant of it before, so it differed there.
void RunJudge::uphold_doubts() {
  std::erase_if(doubts_, [&](const Doubt& doubt) {
    if ((gaps_.upheld_doubts() & doubt.key) == 0) return false;
    if (options_.keep_going) note_fields(doubt.divergence, doubt.frame);
    if (result_.divergence && diverged_frame_ <= doubt.frame) return true;
    result_.divergence = doubt.divergence;
    diverged_frame_ = doubt.frame;
    drop_shift_ = true;
    if (!options_.keep_going) {
      result_.frames = doubt.frame;
      result_.hashed_frames = std::min(result_.hashed_frames, doubt.frame);
    }
    return true;
  });
}

Divergence RunJudge::located(Divergence divergence, Position position) const {
  divergence.tick = position.tick;
  divergence.command_sequence = position.sequence;
  for (std::size_t age = std::min(recent_count_, kRecentCommands); age > 0; --age) {
    const RecentStep& recent = recent_[(recent_count_ - age) % kRecentCommands];
    divergence.recent_commands.push_back({recent.sequence, recent.tick, *recent.command});
  }
  return divergence;
}

void RunJudge::note_divergence(Divergence divergence, Position position) {
  divergence = located(std::move(divergence), position);
  if (options_.keep_going) note_fields(divergence, steps_read_);
  if (result_.divergence) return;
  result_.divergence = std::move(divergence);
  diverged_frame_ = steps_read_;
}

void RunJudge::note_fields(const Divergence& divergence, std::uint64_t frame) {
  if (result_.is_of_logs) frame = divergence.tick;
  std::vector<FieldDivergence>& found = result_.field_divergences;
  for (FieldDifference& field : fields_and_hash(divergence)) {
    const auto [entry, is_new] = diverged_fields_.try_emplace(field.path, found.size());
    if (is_new) found.emplace_back();
    if (!is_new && found[entry->second].frame <= frame) continue;
    found[entry->second] = {frame, divergence.command_sequence, divergence.tick, std::move(field)};
  }
}

// Whether a baseline of these divergences would still leave a value that is verified.
bool RunJudge::has_a_field_left() const {
  if (diverged_fields_.contains("/@hash")) return false;
  bool found = previous_.values.empty() || !options_.mask.only.empty();
  for_each_field(previous_.values, [&](std::string_view pointer, std::string_view) {
    bool has_diverged = false;
    for (std::string_view part = pointer; !found && !part.empty();
         part = part.substr(0, part.rfind('/'))) {
      has_diverged = has_diverged || diverged_fields_.contains(part);
    }
    found = found || (!has_diverged && options_.mask.counts(pointer));
  });
  return found;
}

void RunJudge::skip_step(const Reply& expected) {
  ++steps_read_;
  gaps_.observe_unplayed(expected);
  if (options_.keep_going) ++result_.frames_not_played;
}

absl::Status RunJudge::finish() {
  uphold_doubts();
  if (result_.divergence) {
    if (shifted_frame_ == diverged_frame_) found_shift_ = shift_.shift(options_.mask);
    if (found_shift_) result_.divergence->notes.push_back(found_shift_->sentence());
  } else if (saw_state_ && !compared_state_) {
    return bad_input(
        cat(result_.trace, ": --only, --ignore or \"volatile\" leave no field to compare"));
  }
  return absl::OkStatus();
}

void RunJudge::conclude(const std::string& expected_side, const std::string& actual_side,
                        std::vector<Caveat> others) {
  for (Caveat& caveat : gaps_.caveats(expected_side, actual_side)) {
    result_.add_caveat(std::move(caveat));
  }
  for (Caveat& caveat : others) result_.add_caveat(std::move(caveat));
  if (!result_.divergence && steps_refused_ > 0) {
    result_.caveats.push_back(
        {Caveat::Kind::skipped, cat("both sides refused ", counted(steps_refused_, "step"))});
  }
  const std::uint64_t unhashed = result_.frames - result_.hashed_frames;
  if (!result_.divergence && unhashed > steps_refused_) {
    result_.caveats.push_back(
        {Caveat::Kind::skipped,
         cat(expected_side, " holds no state for ", counted(unhashed - steps_refused_, "step"))});
  }
  const bool has_gap =
      has_unverified_run_ || !is_verified_ || (result_.hashed_frames == 0 && !result_.divergence);
  result_.ends_unhashed = has_gap && !options_.allow_unhashed;
  result_.has_nothing_left = options_.keep_going && result_.divergence && !has_a_field_left();
  result_.conclude(!result_.ends_unhashed);
}

}  // namespace lockstep
