#include <algorithm>

#include "base/cat.h"
#include "base/json_text.h"
#include "base/text.h"
#include "oracle/protocol/command_file.h"
#include "oracle/protocol/encode.h"
#include "replay/log/diff.h"

namespace lockstep::logs {
namespace {

constexpr std::size_t kTraceShiftSteps = 24;
constexpr std::string_view kCommandPointer = "/@command";

// The exchanges that move the game, each completed by the snapshots after it.
class TraceMoves {
 public:
  explicit TraceMoves(TraceReader& reader) : reader_(reader) {}

  absl::StatusOr<bool> next() {
    using Op = Request::Op;
    bool has_move = false;
    while (true) {
      if (ahead_ == nullptr) {
        LOCKSTEP_ASSIGN(ahead_, reader_.next());
        if (ahead_ == nullptr) return has_move;
      }
      const Op op = ahead_->request.op;
      if (op == Op::step || op == Op::reset || op == Op::restore) {
        if (has_move) return true;
        has_move = true;
        move = *ahead_;
        steps += op == Op::step;
      } else if (op == Op::snapshot && has_move && move.reply.ok()) {
        complete(ahead_->reply);
      } else if (op == Op::legal) {
        has_legal_lists = true;
      }
      ahead_ = nullptr;
    }
  }

  Exchange move;
  std::uint64_t steps = 0;
  bool has_legal_lists = false;

 private:
  void complete(const Reply& snapshot) {
    Reply& reply = move.reply;
    if (!reply.has_state()) reply.hash = snapshot.hash;
    if (!reply.status) reply.status = snapshot.status;
    for (const auto part :
         {&Reply::values, &Reply::scene, &Reply::legal, &Reply::reached, &Reply::broken}) {
      if ((reply.*part).empty()) reply.*part = snapshot.*part;
    }
  }

  TraceReader& reader_;
  const Exchange* ahead_ = nullptr;
};

std::string request_json(const Request& request) {
  return request.op == Request::Op::step ? command_json(request.command)
                                         : cat("\"", name_of(request.op), "\"");
}

// What only one trace calls volatile is left out of the other too.
std::vector<std::string> volatile_only_in(const Hello& one, const Hello& other) {
  std::vector<std::string> fields = one.volatile_fields;
  std::erase_if(fields, [&](const std::string& field) {
    return std::ranges::count(other.volatile_fields, field) > 0;
  });
  return fields;
}

class TraceDiff {
 public:
  TraceDiff(TraceReader& expected, TraceReader& actual, const DiffOptions& options,
            ReplayResult& result)
      : readers_{&expected, &actual},
        sides_{TraceMoves(expected), TraceMoves(actual)},
        options_(options.replay),
        result_(result),
        judge_(options.replay, result, options.observer, ShiftDetector(kTraceShiftSteps)) {}

  absl::Status run() {
    LOCKSTEP_TRY(adopt_hellos());
    bool has_move[2] = {true, true};
    while (true) {
      for (const std::size_t side : {0, 1}) {
        LOCKSTEP_ASSIGN(has_move[side], sides_[side].next());
      }
      if (!has_move[0] || !has_move[1] || !judge_.wants_more() || is_out_of_step_) break;
      judge_move();
    }
    for (const std::size_t side : {0, 1}) {
      while (has_move[side]) {
        const Exchange& move = sides_[side].move;
        if (side == 0 && move.request.op == Request::Op::step) judge_.skip_step(move.reply);
        LOCKSTEP_ASSIGN(has_move[side], sides_[side].next());
      }
    }
    return finish();
  }

 private:
  absl::Status adopt_hellos() {
    for (const std::size_t side : {0, 1}) {
      const auto fields = volatile_only_in(readers_[1 - side]->hello(), readers_[side]->hello());
      LOCKSTEP_ASSIGN(dropped_[side], PointerSet::parse(fields));
      if (fields.empty()) continue;
      result_.add_caveat({Caveat::Kind::skipped,
                          cat("volatile in one trace only: ", excerpt(join(fields, ", "), 300))});
    }
    const std::optional<Digest> first = media_hash_of(readers_[0]->hello());
    const std::optional<Digest> second = media_hash_of(readers_[1]->hello());
    if (first && second && first != second) {
      result_.add_caveat(
          {Caveat::Kind::let_through, cat("the traces were recorded with different originals, ",
                                          first->hex(), " and ", second->hex())});
    }
    return absl::OkStatus();
  }

  void judge_move() {
    for (const std::size_t side : {0, 1}) {
      Reply& reply = sides_[side].move.reply;
      drop_volatile(dropped_[side], reply);
      if (!reply.hash && !reply.values.empty()) reply.hash = sha256(reply.values);
    }
    const Exchange& expected = sides_[0].move;
    const Exchange& actual = sides_[1].move;
    const Request& request = expected.request;
    const bool is_step = request.op == Request::Op::step;
    is_out_of_step_ = request.op != actual.request.op;
    std::vector<FieldDifference> others;
    if (is_out_of_step_ ||
        (is_step && request.command != actual.request.command &&
         std::ranges::count(options_.mask.ignore.patterns(), kCommandPointer) == 0)) {
      others.push_back(
          {std::string(kCommandPointer), request_json(request), request_json(actual.request)});
    }
    if (is_step) {
      judge_.begin_step(request, false);
    } else if (expected.reply.ok()) {
      judge_.begin_run();
    }
    if (request.op == Request::Op::reset && !result_.divergence)
      note_starts(request.start, actual.request.start);
    position_ = {actual.reply.ok() ? actual.reply.tick : position_.tick,
                 is_step ? request.sequence : 0};
    judge_.judge(request, expected.reply, actual.reply, position_, std::move(others));
    if (is_step) follow_commands(request.command, actual.request.command);
  }

  void note_starts(const Start& expected, const Start& actual) {
    const bool is_same = expected.scenario == actual.scenario && expected.seed == actual.seed;
    starts_ = is_same
                  ? ""
                  : cat("One trace starts from ", expected.scenario, " with seed ", expected.seed,
                        ", and the other from ", actual.scenario, " with seed ", actual.seed, ".");
  }

  // The commands are searched for a shift as states are.
  void follow_commands(const Command& expected, const Command& actual) {
    if (!commands_differ_ && expected == actual) {
      common_command_ = expected;
      return;
    }
    const auto as_state = [](const Command& command) {
      return Reply{.values = command.name.empty()
                                 ? ""
                                 : cat(R"({"c":)", json_string(command_json(command)), "}")};
    };
    if (!std::exchange(commands_differ_, true))
      commands_.add(as_state(common_command_), as_state(common_command_));
    if (commands_.wants_more()) commands_.add(as_state(expected), as_state(actual));
  }

  absl::Status finish() {
    if (sides_[0].steps == 0 && sides_[1].steps == 0)
      return bad_input(result_.trace + ": the trace has no step");
    judge_lengths(sides_[0].steps, sides_[1].steps, {position_.tick, position_.sequence + 1},
                  options_, judge_, result_);
    LOCKSTEP_TRY(judge_.finish());
    if (result_.divergence) {
      std::vector<std::string>& notes = result_.divergence->notes;
      if (const auto shift = commands_.shift({}); shift && !judge_.shift()) {
        notes.push_back(cat("The commands are the same but for a shift: the actual side's come ",
                            counted(static_cast<std::uint64_t>(std::abs(shift->steps)), "step"),
                            shift->steps > 0 ? " later." : " earlier."));
      }
      if (!starts_.empty()) notes.push_back(starts_);
    }
    std::vector<Caveat> caveats;
    if (sides_[0].has_legal_lists || sides_[1].has_legal_lists) {
      caveats.push_back(
          {Caveat::Kind::skipped, "the replies to `legal` requests were not compared"});
    }
    judge_.conclude(result_.trace, result_.runtime, std::move(caveats));
    return absl::OkStatus();
  }

  std::array<TraceReader*, 2> readers_;
  std::array<TraceMoves, 2> sides_;
  std::array<PointerSet, 2> dropped_;
  const ReplayOptions& options_;
  ReplayResult& result_;
  RunJudge judge_;
  RunJudge::Position position_;
  bool is_out_of_step_ = false;
  std::string starts_;
  ShiftDetector commands_{kTraceShiftSteps};
  Command common_command_;
  bool commands_differ_ = false;
};

}  // namespace

absl::Status diff_traces(TraceReader& expected, TraceReader& actual, const DiffOptions& options,
                         ReplayResult& result) {
  return TraceDiff(expected, actual, options, result).run();
}

}  // namespace lockstep::logs
