#include "replay/block_replay.h"

#include <atomic>
#include <cstring>
#include <mutex>

#include "base/line_reader.h"
#include "base/run_control.h"
#include "base/text/text_lines.h"
#include "base/text_map.h"
#include "base/thread_pool.h"
#include "canonical/sha256_lanes.h"
#include "oracle/model/reply_writer.h"
#include "oracle/protocol/decode.h"
#include "replay/trace/step_line.h"

namespace lockstep {
namespace {

// A block stays in one core's cache from when it is read until it is verified.
constexpr std::size_t kLeastBlockBytes = std::size_t{128} << 10;
constexpr std::size_t kLeastStepsInABlock = 16;
constexpr std::size_t kLongestReplyInABlock = std::size_t{1} << 20;
constexpr std::size_t kStepsPerLookAtTheClock = 64;
// Other threads play ahead of what is verified, which only a long trace is worth.
constexpr std::uint64_t kStepsOnOneThread = 30'000;
// Blocks are read one at a time, so more threads would only wait.
constexpr unsigned kMostBlockThreads = 8;

struct Place {
  ModelState state;
  std::uint64_t sequence = 0;
  Tick tick = 0;
};

// One thread's block of steps.
class StepBlock {
 public:
  StepBlock(const BlockReplay& replay, const Model& model, std::size_t bytes)
      : replay_(replay), model_(model), writer_(model), room_(bytes) {}

  void take_from(LineReader& lines) {
    const std::string_view taken(room_.data(), lines.take(room_));
    text_ = taken;
    // Searching back for the whole label would call memcmp at each byte of a long line.
    do {
      text_.remove_suffix(std::min<std::size_t>(text_.size(), 1));
      text_ = text_.substr(0, text_.rfind('\n') + 1);
    } while (!text_.empty() && !taken.substr(text_.size()).starts_with(kStepStart));
    lines.put_back(taken.substr(text_.size()));
  }
  [[nodiscard]] std::string_view text() const { return text_; }

  /// False unless it is all steps that the model knows.
  [[gnu::flatten]] bool parse() {
    steps_.clear();
    if (commands_.size() >= kMaxKnownCommands) commands_.clear();
    for (std::string_view rest = text_; !rest.empty();) {
      Step& step = steps_.emplace_back();
      const std::string_view request = take_line(rest);
      std::string_view command = request;
      if (!take_step_numbers(command, step.sequence, step.tick)) return false;
      const auto known = commands_.find(command);
      step.command = known != commands_.end() ? known->second.get() : learn(request, command);
      step.reply = take_line(rest);
      if (step.command == nullptr) return false;
      step.action = step.command->action;
    }
    return steps_.size() >= RunJudge::kRecentCommands;
  }

  /// Only plays the steps, which is far quicker than verifying them.
  void skim(Place& place) const {
    for (const Step& step : steps_) {
      if (is_time_to_stop(step)) return;
      place.tick += model_.execute(place.state, step.action);
      ++place.sequence;
    }
  }

  [[gnu::flatten]] bool verify(Place& place) {
    for (std::size_t at = 0; at < steps_.size(); at += kShaLanes) {
      const std::size_t count = std::min(kShaLanes, steps_.size() - at);
      LaneTexts values;
      LaneTexts unchecked;
      for (std::size_t lane = 0; lane < count; ++lane) {
        const Step& step = steps_[at + lane];
        unchecked[lane] = step.reply;
        if (!play(step, place, rooms_[lane], values[lane]) ||
            !take_tick_and_tail(unchecked[lane], place.tick)) {
          return false;
        }
      }
      const LaneDigests hashes = replay_.spelling.hash ? sha256_lanes(values) : LaneDigests();
      for (std::size_t lane = 0; lane < count; ++lane) {
        if (!is_hash_and_values(unchecked[lane], hashes[lane], values[lane])) return false;
      }
    }
    return true;
  }

  void copy_last_requests(std::vector<Request>& requests) const {
    requests.clear();
    for (const Step& step : std::span(steps_).last(RunJudge::kRecentCommands)) {
      Request& request = requests.emplace_back(step.command->request);
      request.sequence = step.sequence;
      request.tick = step.tick;
    }
  }

 private:
  struct KnownCommand {
    Request request;
    Action action;
  };
  struct Step {
    std::uint64_t sequence = 0;
    Tick tick = 0;
    const KnownCommand* command = nullptr;
    Action action;
    std::string_view reply;
  };

  static std::string_view take_line(std::string_view& rest) {
    std::string_view line = take_until(rest, '\n');
    if (line.ends_with('\r')) line.remove_suffix(1);
    return line;
  }

  [[gnu::noinline]] const KnownCommand* learn(std::string_view line, std::string_view command) {
    Request request;
    message_.parse(line);
    decode_request(message_, request);
    if (message_.failed()) return nullptr;
    Reply refusal;
    const std::optional<Action> action = model_.description().action_for(request.command, refusal);
    if (!action) return nullptr;
    auto known = std::make_unique<KnownCommand>(KnownCommand{request, *action});
    return commands_.emplace(command, std::move(known)).first->second.get();
  }

  [[nodiscard]] bool is_time_to_stop(const Step& step) const {
    return step.sequence % kStepsPerLookAtTheClock == 0 && !replay_.control.check().ok();
  }

  // Also brings `tail_` up to date.
  bool play(const Step& step, Place& place, Scratch& room, std::string_view& values) {
    if (step.sequence != ++place.sequence || step.tick != place.tick || is_time_to_stop(step)) {
      return false;
    }
    const Tick ticks = play_action(model_, place.state, step.action, events_);
    place.tick += ticks;
    if (ticks == 0 || !model_.values(place.state, room, values).ok() || values == "{}") {
      return false;
    }
    const bool has_new_marks = writer_.take_marks(place.state);
    return (!has_new_marks && !tail_.empty() && is_same_text(events_, last_.events)) ||
           spell_tail();
  }

  // False, with no tail, if the judge has to see such a reply.
  [[gnu::noinline]] bool spell_tail() {
    writer_.write_marks(last_);
    last_.events = events_;
    tail_.clear();
    if (last_.is_over() || !replay_.judge.may_accept(last_, replay_.recorded_keys)) return false;
    spell_reply_tail(last_, replay_.spelling, tail_);
    return true;
  }

  // Takes them off both ends of a recorded reply, if they are ours.
  bool take_tick_and_tail(std::string_view& reply, Tick tick) const {
    Tick recorded = 0;
    if (!take_labelled_number(reply, kReplyTick, recorded) || recorded != tick ||
        reply.size() < tail_.size()) {
      return false;
    }
    const std::string_view tail = reply.substr(reply.size() - tail_.size());
    reply.remove_suffix(tail.size());
    return is_same_text(tail, tail_);
  }

  [[nodiscard]] bool is_hash_and_values(std::string_view text, const Digest& hash,
                                        std::string_view values) const {
    if (replay_.spelling.hash) {
      char hex[Digest::kHexSize];
      hash.write_hex(hex);
      if (!take_prefix(text, kReplyHash) || !take_prefix(text, {hex, sizeof hex}) ||
          !take_prefix(text, "\"")) {
        return false;
      }
    }
    if (!replay_.spelling.values) return text.empty();
    return take_prefix(text, kReplyValues) && is_same_text(text, values);
  }

  const BlockReplay& replay_;
  const Model& model_;
  ReplyWriter writer_;
  std::vector<char> room_;
  std::string_view text_;
  std::vector<Step> steps_;
  TextMap<std::unique_ptr<KnownCommand>> commands_;  // By the end of their line.
  JsonMessage message_;
  std::array<Scratch, kShaLanes> rooms_;
  std::string events_;
  Reply last_;  // Only what `tail_` was spelled from.
  std::string tail_;
};

// Lets threads through in the order of their blocks.
class Turnstile {
 public:
  void pass(unsigned turn, const auto& work) {
    spin_briefly_until([&] { return turn_ == turn; });
    for (unsigned now = turn_; now != turn; now = turn_) turn_.wait(now);
    work();
    ++turn_;
    turn_.notify_all();
  }

 private:
  std::atomic<unsigned> turn_ = 0;
};

// Each thread reads a block, skims it to give the next block its start, and then verifies it.
// Blocks are accepted in order, and one counts only if it started where the one before ended.
class BlockPipeline {
 public:
  BlockPipeline(const BlockReplay& replay, ModelHandle& game, std::size_t block_bytes)
      : replay_(replay),
        model_(game.model()),
        block_bytes_(block_bytes),
        verified_{game.state(), replay.session.sequence(), replay.session.tick()} {}

  void run() {
    const unsigned threads = std::min(replay_.threads, kMostBlockThreads);
    work(false, threads > 1 ? kStepsOnOneThread : UINT64_MAX);
    skimmed_ = verified_;
    if (!has_stopped_)
      for_each_in_parallel(threads, threads, [&](std::size_t) { work(true, UINT64_MAX); });
    replay_.reader.plain_lines()->put_back(left_over_);
  }

  [[nodiscard]] const Place& verified() const { return verified_; }
  [[nodiscard]] const std::vector<Request>& last_requests() const { return last_requests_; }

 private:
  void work(bool has_company, std::uint64_t last_sequence) {
    StepBlock block(replay_, model_, block_bytes_);
    Place start;
    Place end;
    while (!has_stopped_ && (has_company || verified_.sequence < last_sequence)) {
      std::unique_lock lock(reading_);
      const unsigned turn = blocks_read_++;
      block.take_from(*replay_.reader.plain_lines());
      lock.unlock();
      bool agrees = block.parse();
      skimming_.pass(turn, [&] {
        start = has_company ? skimmed_ : verified_;
        has_gap_ = has_gap_ || !agrees;
        agrees = !has_gap_ && !has_stopped_;
        if (agrees && has_company) block.skim(skimmed_);
      });
      end = start;
      agrees = agrees && block.verify(end);
      accepting_.pass(turn, [&] {
        if (has_stopped_ || !agrees || !is_verified_place(start)) {
          has_stopped_ = true;
          left_over_ += block.text();
          return;
        }
        verified_ = end;
        block.copy_last_requests(last_requests_);
      });
    }
  }

  [[nodiscard]] bool is_verified_place(const Place& place) const {
    return place.sequence == verified_.sequence && place.tick == verified_.tick &&
           std::memcmp(place.state.data(), verified_.state.data(), model_.state_size()) == 0;
  }

  const BlockReplay& replay_;
  const Model& model_;
  const std::size_t block_bytes_;
  std::atomic<bool> has_stopped_ = false;

  std::mutex reading_;
  unsigned blocks_read_ = 0;

  Turnstile skimming_;
  Place skimmed_;
  bool has_gap_ = false;

  Turnstile accepting_;
  Place verified_;
  std::vector<Request> last_requests_;
  std::string left_over_;
};

}  // namespace

absl::StatusOr<std::uint64_t> BlockReplay::run() const {
  ModelHandle* const game = ModelHandle::of(session);
  const std::size_t reply_bytes = reader.reply_line().size();
  if (game == nullptr || reader.plain_lines() == nullptr || reply_bytes > kLongestReplyInABlock ||
      !(spelling.hash || spelling.values)) {
    return 0;
  }
  BlockPipeline pipeline(*this, *game,
                         std::max(kLeastBlockBytes, kLeastStepsInABlock * reply_bytes));
  pipeline.run();
  const Place& end = pipeline.verified();
  const std::uint64_t steps = end.sequence - session.sequence();
  if (steps == 0) return 0;
  reader.count_steps(steps);
  game->state() = end.state;
  LOCKSTEP_TRY(game->move_on(session, end.sequence, end.tick));
  judge.accept_steps(steps, pipeline.last_requests(), session.reply());
  return steps;
}

}  // namespace lockstep
