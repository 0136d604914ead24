#include "replay/trace_replay.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/cat.h"
#include "base/json_text.h"
#include "base/text.h"
#include "oracle/protocol/command_file.h"
#include "oracle/protocol/encode.h"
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
  TraceReplay(TraceReader& reader, Session& session, bool hashes_are_ours,
              const ReplayOptions& options, ReplayResult& result)
      : reader_(reader),
        session_(session),
        options_(options),
        result_(result),
        may_skip_parsing_(hashes_are_ours && options.mask.empty()) {}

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
      result_.warnings.push_back(cat("the trace was recorded with the original ", then->hex(),
                                     ", but is replayed with ", now->hex()));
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
    // A right tick stays right for the runtime, even if the two clocks have drifted apart.
    const Tick tick = request.tick == recorded_tick_ ? session_.tick() : request.tick;
    LOCKSTEP_TRY(at_step(session_.step_as(request.sequence, tick, request.command)));
    const Reply& actual = session_.reply();
    step_is_hashed_ = false;
    if (may_skip_parsing_ && actual.values.size() > 2 && !result_.divergence &&
        (recorded_keys_.events || actual.events.size() <= 2)) {
      // If our reply, written the way the last one was recorded, is the recorded line, all that
      // was recorded agrees.
      if (is_spelled_as(actual, recorded_keys_, reader_.reply_line())) {
        account(request, actual, {std::nullopt, recorded_keys_.hash || recorded_keys_.values});
        return absl::OkStatus();
      }
    }
    LOCKSTEP_ASSIGN(const Exchange* exchange, reader_.parse_reply());
    if (exchange->reply.ok()) recorded_keys_ = ReplyKeys::of(exchange->reply);
    judge(*exchange);
    return absl::OkStatus();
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
    gaps_.observe(exchange.reply, session_.reply(), options_.mask);
    account(exchange.request, exchange.reply,
            compare_replies(exchange.reply, session_.reply(), options_.mask, previous_.values));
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
    if (is_first) shift_.add(previous_, previous_);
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

  void note_divergence(Divergence divergence) {
    divergence.tick = session_.tick();
    divergence.command_sequence = session_.sequence();
    if (options_.keep_going) note_fields(divergence);
    if (result_.divergence) return;
    for (std::size_t age = std::min(recent_count_, kRecentCommands); age > 0; --age) {
      const RecentStep& recent = recent_[(recent_count_ - age) % kRecentCommands];
      divergence.recent_commands.push_back({recent.sequence, recent.tick, *recent.command});
    }
    result_.divergence = std::move(divergence);
  }

  void note_fields(const Divergence& divergence) {
    std::vector<FieldDifference> fields = divergence.fields;
    if (divergence.hash_is_unexplained) {
      const auto quoted = [](const std::optional<Digest>& hash) {
        return hash ? std::optional(json_string(hash->hex())) : std::nullopt;
      };
      fields.push_back(
          {"/@hash", quoted(divergence.expected_hash), quoted(divergence.actual_hash), {}});
    }
    for (FieldDifference& field : fields) {
      if (!diverged_fields_.insert(field.path).second) continue;
      result_.field_divergences.push_back(
          {result_.frames, divergence.command_sequence, divergence.tick, std::move(field)});
    }
  }

  // Bad input outranks a divergence, so the rest of the trace is still read.
  absl::Status check_rest() {
    while (true) {
      LOCKSTEP_ASSIGN(const Exchange* exchange, reader_.next());
      if (exchange == nullptr) return absl::OkStatus();
      if (exchange->request.op != Op::step) continue;
      ++steps_read_;
      if (options_.keep_going) ++result_.frames_not_played;
    }
  }

  absl::Status finish() {
    LOCKSTEP_TRY(check_rest());
    if (steps_read_ == 0) return bad_input(reader_.place() + ": the trace has no step");
    if (result_.divergence) {
      if (auto note = shift_.finding(options_.mask)) result_.divergence->notes.push_back(*note);
    } else if (saw_state_ && !compared_state_) {
      return bad_input(
          cat(result_.trace, ": --only, --ignore or \"volatile\" leave no field to compare"));
    }
    for (std::string& warning : gaps_.warnings(options_.mask)) {
      result_.warnings.push_back(std::move(warning));
    }
    const bool has_gap =
        has_unverified_run_ || !is_verified_ || (result_.hashed_frames == 0 && !result_.divergence);
    result_.ends_unhashed = has_gap && !options_.allow_unhashed;
    result_.verdict = result_.divergence      ? Verdict::diverged
                      : result_.ends_unhashed ? Verdict::unverified
                                              : Verdict::match;
    return session_.close();
  }

  TraceReader& reader_;
  Session& session_;
  const ReplayOptions& options_;
  ReplayResult& result_;
  const bool may_skip_parsing_;

  ReplyKeys recorded_keys_;
  Tick recorded_tick_ = 0;
  Reply previous_;
  std::array<RecentStep, kRecentCommands> recent_;
  std::size_t recent_count_ = 0;
  std::map<std::string, std::string> saves_;  // The runtime's state for each recorded one.
  std::set<std::string> diverged_fields_;
  ShiftDetector shift_;
  ComparisonGaps gaps_;
  std::uint64_t steps_read_ = 0;
  std::uint64_t steps_after_ = 0;
  bool drop_shift_ = false;
  bool lost_track_ = false;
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
  LOCKSTEP_ASSIGN(Session session, runtime.start());
  return TraceReplay(reader, session, runtime.compiled() != nullptr, options, result).run(first);
}

}  // namespace lockstep
