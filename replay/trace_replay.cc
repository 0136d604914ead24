#include "replay/trace_replay.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/cat.h"
#include "base/json_text.h"
#include "base/run_control.h"
#include "base/text.h"
#include "oracle/protocol/command_file.h"
#include "oracle/protocol/encode.h"
#include "replay/drive/cursor.h"
#include "replay/judge/comparison.h"
#include "replay/judge/comparison_gaps.h"

namespace lockstep {
namespace {

constexpr std::size_t kRecentCommands = 5;

struct RecentStep {
  std::uint64_t sequence = 0;
  Tick tick = 0;
  const Command* command = nullptr;
  Command copy;  // Of one that the reader does not keep.
};

std::string command_set_json(const std::vector<Command>& commands) {
  std::set<std::string> sorted;
  for (const Command& command : commands) sorted.insert(command_json(command));
  return cat("[", join(std::vector(sorted.begin(), sorted.end()), ","), "]");
}

class TraceReplay {
 public:
  TraceReplay(TraceReader& reader, Cursor& cursor, const ReplayOptions& options,
              ReplayResult& result)
      : reader_(reader),
        cursor_(cursor),
        session_(cursor.session()),
        options_(options),
        result_(result),
        may_skip_parsing_(cursor.runtime().traits().in_process && options.mask.empty()),
        gaps_(options.mask) {}

  absl::Status run(const Exchange* first) {
    LOCKSTEP_TRY(adopt_hello());
    if (first != nullptr) LOCKSTEP_TRY(play(*first));
    while (wants_more()) {
      LOCKSTEP_ASSIGN(const Request* request, reader_.next_request());
      if (request == nullptr) break;
      absl::Status played = request->op == Op::step ? play_step(*request) : play_parsed();
      if (played.ok()) continue;
      // What was played only to explain a divergence cannot take the divergence back.
      if (!result_.divergence || options_.keep_going || !is_runtime_failure(played)) return played;
      result_.add_caveat({Caveat::Kind::swallowed, "after the divergence: " + message_of(played)});
      break;
    }
    return finish();
  }

 private:
  using Op = Request::Op;

  [[nodiscard]] bool wants_more() const {
    if (!result_.divergence) return true;
    return !lost_track_ && (options_.keep_going || shift_.wants_more() ||
                            steps_after_ < options_.steps_after_divergence);
  }
  [[nodiscard]] bool is_counting() const { return !result_.divergence || options_.keep_going; }

  absl::Status adopt_hello() {
    const Hello& recorded = reader_.hello();
    const std::optional<Digest> then = media_hash_of(recorded);
    const std::optional<Digest> now = media_hash_of(session_.hello());
    if (then && now && then != now) {
      result_.add_caveat(
          {Caveat::Kind::let_through, cat("the trace was recorded with the original ", then->hex(),
                                          ", but is replayed with ", now->hex())});
    }
    return session_.use_volatile(recorded.volatile_fields);
  }

  absl::Status play_step(const Request& request) {
    ++steps_read_;
    if (is_counting()) ++result_.frames;
    if (result_.divergence) ++steps_after_;
    RecentStep& recent = recent_[recent_count_++ % kRecentCommands];
    recent.sequence = request.sequence;
    recent.tick = request.tick;
    recent.command = reader_.keeps_command() ? &request.command : &(recent.copy = request.command);
    // Where the two clocks have drifted apart, a step that was numbered rightly must stay so.
    const Tick tick = request.tick == recorded_tick_ ? session_.tick() : request.tick;
    LOCKSTEP_TRY(at_step(session_.step_as(request.sequence, tick, request.command)));
    step_is_hashed_ = false;
    if (line_is_our_reply()) {
      account(request, session_.reply(), {std::nullopt, spelling_.hash || spelling_.values});
      return absl::OkStatus();
    }
    LOCKSTEP_ASSIGN(const Exchange* exchange, reader_.parse_reply());
    if (exchange->reply.ok()) {
      spelling_ = ReplyKeys::of(exchange->reply);
      recorded_keys_ = keys_given(exchange->reply);
    } else if (!session_.reply().ok()) {
      ++steps_refused_;
    }
    judge(*exchange);
    return absl::OkStatus();
  }

  // If our reply, written the way the last one was recorded, is the recorded line, then parsing and
  // comparing would find nothing.
  [[nodiscard]] bool line_is_our_reply() const {
    const Reply& actual = session_.reply();
    return may_skip_parsing_ && !result_.divergence && std::string_view(actual.values) != "{}" &&
           gaps_.would_learn_nothing(actual, recorded_keys_) &&
           is_spelled_as(actual, spelling_, reader_.reply_line());
  }

  absl::Status at_step(const absl::Status& status) const {
    return status.ok() ? status : at_place(reader_.place(), status);
  }

  absl::Status play_parsed() {
    LOCKSTEP_ASSIGN(const Exchange* exchange, reader_.parse_reply());
    return play(*exchange);
  }

  absl::Status play(const Exchange& exchange) {
    const Request& request = exchange.request;
    if (request.op == Op::hello) return adopt_hello();
    if (request.op == Op::reset) return play_reset(exchange);
    // A refusal of an optional request says what that runtime lacks, not how the game behaves.
    if (!exchange.reply.ok()) return absl::OkStatus();
    switch (request.op) {
      case Op::snapshot:
        LOCKSTEP_TRY(at_step(session_.snapshot()));
        judge(exchange);
        return absl::OkStatus();
      case Op::legal:
        return at_step(play_legal(exchange));
      case Op::save: {
        absl::StatusOr<std::string> state = session_.save();
        if (!state.ok()) return at_step(state.status());
        saves_[exchange.state] = *std::move(state);
        return absl::OkStatus();
      }
      case Op::restore:
        return at_step(play_restore(exchange));
      default:
        return absl::OkStatus();
    }
  }

  void begin_run() {
    has_unverified_run_ |= !is_verified_;
    is_verified_ = true;
    step_is_hashed_ = true;
    recent_count_ = 0;
    previous_.clear();
    drop_shift_ = drop_shift_ || (result_.divergence && shift_.wants_more());
  }

  absl::Status play_reset(const Exchange& exchange) {
    LOCKSTEP_ASSIGN(const Start start, reader_.locate(exchange.request));
    // A runtime without the trace's scenario is the wrong runtime, not a diverging one.
    LOCKSTEP_TRY(at_step(exchange.reply.ok() ? session_.reset(start) : session_.try_reset(start)));
    if (exchange.reply.ok()) begin_run();
    judge(exchange);
    return absl::OkStatus();
  }

  absl::Status play_restore(const Exchange& exchange) {
    const auto saved = saves_.find(exchange.request.state);
    if (saved == saves_.end()) return bad_input("it restores a state that the trace never saved");
    LOCKSTEP_TRY(session_.try_restore(saved->second));
    begin_run();
    judge(exchange);
    return absl::OkStatus();
  }

  absl::Status play_legal(const Exchange& exchange) {
    if (!options_.mask.counts("/@legal")) return absl::OkStatus();
    LOCKSTEP_ASSIGN(const std::vector<Command> commands, session_.legal());
    const FieldDifference field{
        "/@legal", command_set_json(exchange.commands), command_set_json(commands), {}};
    if (field.expected != field.actual) note_divergence({.fields = {field}});
    return absl::OkStatus();
  }

  void judge(const Exchange& exchange) {
    const Reply& expected = exchange.reply;
    const Reply& actual = session_.reply();
    const bool is_step = exchange.request.op == Op::step;
    const KeySet keys = ComparisonGaps::keys_for(expected, actual, is_step, gaps_.shared_keys());
    const KeySet doubted = gaps_.observe(expected, actual, is_step, keys);
    for (const OptionalKey& key : kOptionalKeys) {
      if ((doubted & key.bit) == 0) continue;
      Divergence doubt =
          *compare_replies(expected, actual, options_.mask, previous_.values, keys | key.bit)
               .divergence;
      doubts_.push_back({key.bit, steps_read_, located(std::move(doubt))});
    }
    const KeySet known = ComparisonGaps::keys_for(expected, actual, is_step, gaps_.shared_keys());
    account(exchange.request, expected,
            compare_replies(expected, actual, options_.mask, previous_.values, known));
    uphold_doubts();
  }

  // A side that has now given a key was not ignorant of it before, so it differed there.
  void uphold_doubts() {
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

  void account(const Request& request, const Reply& expected, Comparison comparison) {
    const Reply& actual = session_.reply();
    const bool is_first = comparison.divergence && !result_.divergence;
    if (comparison.state_compared && !step_is_hashed_ && is_counting()) ++result_.hashed_frames;
    step_is_hashed_ |= comparison.state_compared;
    saw_state_ |= expected.has_state();
    compared_state_ |= comparison.state_compared;
    if (comparison.state_compared || (request.op == Op::step && expected.ok())) {
      is_verified_ = comparison.state_compared;
    }
    if (is_first) {
      shift_.add(previous_, previous_);
      shifted_frame_ = steps_read_;
    }
    if (comparison.divergence) {
      if (expected.ok() != actual.ok()) lost_track_ = true;
      note_divergence(*std::move(comparison.divergence));
    }
    if (result_.divergence && !drop_shift_ && expected.has_state()) shift_.add(expected, actual);
    if (options_.observer && steps_after_ <= options_.steps_after_divergence) {
      options_.observer({request, expected, actual, is_first, session_});
    }
    if (!expected.ok()) return;
    recorded_tick_ = expected.tick;
    const Reply& known = expected.values.empty() ? actual : expected;
    previous_.values = known.values;
    previous_.hash = known.hash;
  }

  [[nodiscard]] Divergence located(Divergence divergence) const {
    divergence.tick = session_.tick();
    divergence.command_sequence = session_.sequence();
    for (std::size_t age = std::min(recent_count_, kRecentCommands); age > 0; --age) {
      const RecentStep& recent = recent_[(recent_count_ - age) % kRecentCommands];
      divergence.recent_commands.push_back({recent.sequence, recent.tick, *recent.command});
    }
    return divergence;
  }

  void note_divergence(Divergence divergence) {
    divergence = located(std::move(divergence));
    if (options_.keep_going) note_fields(divergence, steps_read_);
    if (result_.divergence) return;
    result_.divergence = std::move(divergence);
    diverged_frame_ = steps_read_;
  }

  void note_fields(const Divergence& divergence, std::uint64_t frame) {
    std::vector<FieldDivergence>& found = result_.field_divergences;
    for (FieldDifference& field : fields_and_hash(divergence)) {
      const auto [entry, is_new] = diverged_fields_.try_emplace(field.path, found.size());
      if (is_new) found.emplace_back();
      if (!is_new && found[entry->second].frame <= frame) continue;
      found[entry->second] = {frame, divergence.command_sequence, divergence.tick,
                              std::move(field)};
    }
  }

  // Whether a baseline of these divergences would still leave a value that is verified.
  [[nodiscard]] bool has_a_field_left() const {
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

  // Bad input outranks a divergence, so the rest of the trace is still read.
  absl::Status check_rest() {
    while (true) {
      LOCKSTEP_ASSIGN(const Exchange* exchange, reader_.next());
      if (exchange == nullptr) return absl::OkStatus();
      if (exchange->request.op != Op::step) continue;
      ++steps_read_;
      gaps_.observe_unplayed(exchange->reply);
      if (options_.keep_going) ++result_.frames_not_played;
    }
  }

  void add_caveats() {
    for (Caveat& caveat : gaps_.caveats("the trace", "the runtime")) {
      result_.add_caveat(std::move(caveat));
    }
    for (Caveat& caveat : cursor_.runtime().control()->caveats()) {
      result_.add_caveat(std::move(caveat));
    }
    if (result_.divergence) return;
    if (steps_refused_ > 0) {
      result_.caveats.push_back(
          {Caveat::Kind::skipped, cat("both sides refused ", counted(steps_refused_, "step"))});
    }
    const std::uint64_t unhashed = result_.frames - result_.hashed_frames -
                                   std::min(steps_refused_, result_.frames - result_.hashed_frames);
    if (unhashed > 0) {
      result_.caveats.push_back(
          {Caveat::Kind::skipped, cat("the trace holds no state for ", counted(unhashed, "step"))});
    }
  }

  absl::Status finish() {
    LOCKSTEP_TRY(check_rest());
    uphold_doubts();
    if (steps_read_ == 0) return bad_input(reader_.place() + ": the trace has no step");
    if (result_.divergence) {
      const std::optional<std::string> note = shift_.finding(options_.mask);
      if (note && shifted_frame_ == diverged_frame_) result_.divergence->notes.push_back(*note);
    } else if (saw_state_ && !compared_state_) {
      return bad_input(
          cat(result_.trace, ": --only, --ignore or \"volatile\" leave no field to compare"));
    }
    LOCKSTEP_TRY(cursor_.close());
    add_caveats();
    const bool has_gap =
        has_unverified_run_ || !is_verified_ || (result_.hashed_frames == 0 && !result_.divergence);
    result_.ends_unhashed = has_gap && !options_.allow_unhashed;
    result_.has_nothing_left = options_.keep_going && result_.divergence && !has_a_field_left();
    result_.conclude(!result_.ends_unhashed);
    return absl::OkStatus();
  }

  // The first step on which one side lacked a key that it may never give.
  struct Doubt {
    KeySet key;
    std::uint64_t frame;
    Divergence divergence;
  };

  TraceReader& reader_;
  Cursor& cursor_;
  Session& session_;  // A transcript numbers its own steps, and any of its requests may be refused.
  const ReplayOptions& options_;
  ReplayResult& result_;
  const bool may_skip_parsing_;

  // Of the last recorded step that was parsed.
  ReplyKeys spelling_;
  KeySet recorded_keys_ = 0;

  Tick recorded_tick_ = 0;
  Reply previous_;
  std::array<RecentStep, kRecentCommands> recent_;
  std::size_t recent_count_ = 0;
  std::map<std::string, std::string> saves_;  // The runtime's state for each recorded one.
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
  bool drop_shift_ = false;
  bool lost_track_ = false;

  // What has been verified.
  bool step_is_hashed_ = true;
  bool is_verified_ = true;
  bool has_unverified_run_ = false;
  bool saw_state_ = false;
  bool compared_state_ = false;
};

}  // namespace

absl::Status replay_rest(TraceReader& reader, const Exchange* first, const Runtime& runtime,
                         const ReplayOptions& options, ReplayResult& result) {
  result.runtime = runtime.spelling();
  // Each trace has its own caveats, and stops with the whole run.
  const std::shared_ptr<RunControl> whole = runtime.control();
  const auto own = std::make_shared<RunControl>([whole] { return whole->is_interrupted(); });
  own->set_deadline(whole->deadline());
  LOCKSTEP_ASSIGN(Cursor cursor, Cursor::open(runtime.controlled_by(own), {}));
  return TraceReplay(reader, cursor, options, result).run(first);
}

}  // namespace lockstep
