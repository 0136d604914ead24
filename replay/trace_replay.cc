#include "replay/trace_replay.h"

#include <map>
#include <set>

#include "base/cat.h"
#include "base/os/file.h"
#include "base/run_control.h"
#include "base/text.h"
#include "oracle/protocol/command_file.h"
#include "oracle/protocol/encode.h"
#include "replay/block_replay.h"
#include "replay/drive/cursor.h"
#include "replay/run_judge.h"
#include "replay/shifted_input.h"

namespace lockstep {
namespace {

constexpr std::uint64_t kStepsBeforeBlocks = 32;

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
        judge_(options, result, observer()) {}

  absl::Status run(const Exchange* first) {
    LOCKSTEP_TRY(adopt_hello());
    if (first != nullptr) LOCKSTEP_TRY(play(*first));
    while (judge_.wants_more()) {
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

  /// Whether commands in other places could account for the divergence.
  [[nodiscard]] bool may_be_shifted_input() const {
    if (!result_.divergence || result_.divergence->command_sequence == 0) return false;
    const auto& fields = result_.divergence->fields;
    return (!judge_.shift() || !judge_.shift()->fields.empty()) &&
           (fields.empty() || !is_reply_part(fields.front().path));
  }
  [[nodiscard]] std::uint64_t diverged_frame() const { return judge_.diverged_frame(); }

 private:
  using Op = Request::Op;

  [[nodiscard]] RunJudge::Observer observer() {
    if (!options_.observer) return {};
    return
        [this](const Request& request, const Reply& expected, const Reply& actual, bool is_first) {
          options_.observer({request, expected, actual, is_first, session_});
        };
  }

  [[nodiscard]] RunJudge::Position position() const {
    return {session_.tick(), session_.sequence()};
  }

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
    judge_.begin_step(request, reader_.keeps_command());
    // Where the two clocks have drifted apart, a step that was numbered rightly must stay so.
    const Tick tick = request.tick == recorded_tick_ ? session_.tick() : request.tick;
    LOCKSTEP_TRY(at_step(session_.step_as(request.sequence, tick, request.command)));
    if (line_is_our_reply()) {
      judge_.accept(request, session_.reply(), spelling_.hash || spelling_.values);
      if (++steps_spelled_alike_ >= steps_before_blocks_) LOCKSTEP_TRY(at_step(play_blocks()));
      recorded_tick_ = session_.tick();
      return absl::OkStatus();
    }
    steps_spelled_alike_ = 0;
    LOCKSTEP_ASSIGN(const Exchange* exchange, reader_.parse_reply());
    if (exchange->reply.ok()) {
      spelling_ = ReplyKeys::of(exchange->reply);
      recorded_keys_ = keys_given(exchange->reply);
    }
    judge(*exchange);
    return absl::OkStatus();
  }

  absl::Status play_blocks() {
    steps_spelled_alike_ = 0;
    if (options_.observer || session_.reply().is_over()) return absl::OkStatus();
    const BlockReplay blocks{
        reader_,   session_,       judge_,          *cursor_.runtime().control(),
        spelling_, recorded_keys_, options_.threads};
    LOCKSTEP_ASSIGN(const std::uint64_t played, blocks.run());
    // Whatever stopped it is within the next block, so trying again at once would be in vain.
    steps_before_blocks_ = played > 0 ? 64 * kStepsBeforeBlocks : 2 * steps_before_blocks_;
    return absl::OkStatus();
  }

  // If our reply, written the way the last one was recorded, is the recorded line, then parsing and
  // comparing would find nothing.
  [[nodiscard]] bool line_is_our_reply() const {
    const Reply& actual = session_.reply();
    return may_skip_parsing_ && std::string_view(actual.values) != "{}" &&
           judge_.may_accept(actual, recorded_keys_) &&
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

  absl::Status play_reset(const Exchange& exchange) {
    LOCKSTEP_ASSIGN(const Start start, reader_.locate(exchange.request));
    // A runtime without the trace's scenario is the wrong runtime, not a diverging one.
    LOCKSTEP_TRY(at_step(exchange.reply.ok() ? session_.reset(start) : session_.try_reset(start)));
    if (exchange.reply.ok()) judge_.begin_run();
    judge(exchange);
    return absl::OkStatus();
  }

  absl::Status play_restore(const Exchange& exchange) {
    const auto saved = saves_.find(exchange.request.state);
    if (saved == saves_.end()) return bad_input("it restores a state that the trace never saved");
    LOCKSTEP_TRY(session_.try_restore(saved->second));
    judge_.begin_run();
    judge(exchange);
    return absl::OkStatus();
  }

  absl::Status play_legal(const Exchange& exchange) {
    if (!options_.mask.counts("/@legal")) return absl::OkStatus();
    LOCKSTEP_ASSIGN(const std::vector<Command> commands, session_.legal());
    const FieldDifference field{
        "/@legal", command_set_json(exchange.commands), command_set_json(commands), {}};
    if (field.expected != field.actual) judge_.note_divergence({.fields = {field}}, position());
    return absl::OkStatus();
  }

  void judge(const Exchange& exchange) {
    judge_.judge(exchange.request, exchange.reply, session_.reply(), position());
    if (exchange.reply.ok()) recorded_tick_ = exchange.reply.tick;
  }

  // Bad input outranks a divergence, so the rest of the trace is still read.
  absl::Status check_rest() {
    while (true) {
      LOCKSTEP_ASSIGN(const Exchange* exchange, reader_.next());
      if (exchange == nullptr) return absl::OkStatus();
      if (exchange->request.op == Op::step) judge_.skip_step(exchange->reply);
    }
  }

  absl::Status finish() {
    LOCKSTEP_TRY(check_rest());
    if (judge_.steps_read() == 0) return bad_input(reader_.place() + ": the trace has no step");
    LOCKSTEP_TRY(judge_.finish());
    LOCKSTEP_TRY(cursor_.close());
    judge_.conclude("the trace", "the runtime", cursor_.runtime().control()->caveats());
    return absl::OkStatus();
  }

  TraceReader& reader_;
  Cursor& cursor_;
  Session& session_;  // A transcript numbers its own steps, and any of its requests may be refused.
  const ReplayOptions& options_;
  ReplayResult& result_;
  const bool may_skip_parsing_;

  // Of the last recorded step that was parsed.
  ReplyKeys spelling_;
  KeySet recorded_keys_ = 0;

  std::uint64_t steps_spelled_alike_ = 0;
  std::uint64_t steps_before_blocks_ = kStepsBeforeBlocks;

  Tick recorded_tick_ = 0;
  std::map<std::string, std::string> saves_;  // The runtime's state for each recorded one.
  RunJudge judge_;
};

}  // namespace

absl::Status replay_rest(TraceReader& reader, const Exchange* first, const Runtime& runtime,
                         const ReplayOptions& options, ReplayResult& result) {
  result.runtime = runtime.spelling();
  // Each trace has its own caveats, and stops with the whole run.
  const std::shared_ptr<RunControl>& whole = runtime.control();
  const auto own = std::make_shared<RunControl>([whole] { return whole->is_interrupted(); });
  own->set_deadline(whole->deadline());
  LOCKSTEP_ASSIGN(Cursor cursor, Cursor::open(runtime.controlled_by(own), {}));
  TraceReplay played(reader, cursor, options, result);
  LOCKSTEP_TRY(played.run(first));
  if (options.tries_shifted_input && played.may_be_shifted_input() &&
      is_regular_file(result.trace)) {
    const std::optional<std::string> note = shifted_input_note(
        result.trace, runtime.controlled_by(own), options.mask, played.diverged_frame());
    if (note) result.divergence->notes.push_back(*note);
  }
  return absl::OkStatus();
}

}  // namespace lockstep
