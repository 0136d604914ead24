#include "replay/recorder.h"

#include <map>

#include "base/cat.h"
#include "base/compressed_file.h"
#include "base/json_text.h"
#include "base/os/file.h"
#include "base/os/interrupt.h"
#include "base/run_control.h"
#include "base/text.h"
#include "canonical/file_hash.h"
#include "oracle/protocol/encode.h"
#include "replay/trace/changes.h"
#include "replay/trace/constant_values.h"

namespace lockstep {
namespace {

constexpr std::uint64_t kStepsOfALongRecording = 100;

class Recorder {
 public:
  Recorder(Session& session, CompressedFile& file, const RecordOptions& options, bool as_changes)
      : session_(session), file_(file), options_(options) {
    if (as_changes) changes_.emplace();
    keys_.values = !options.hash_only;
  }

  absl::Status write_opening(const std::string& trace_folder) {
    Start start = session_.start();
    std::string extra;
    if (is_scenario_file(session_.hello(), start.scenario) && is_regular_file(start.scenario)) {
      LOCKSTEP_ASSIGN(const Digest hash, sha256_of_file(start.scenario));
      extra = cat(R"(,"scenario_sha256":")", hash.hex(), "\"");
      start.scenario = relative_path(start.scenario, trace_folder);
    }
    if (!options_.source.empty()) extra += cat(R"(,"source":)", options_.source);
    Hello hello = session_.hello();
    hello.whole_steps = false;  // It is about the conversation, not the game.
    std::string greeting = encode_request(Request::Op::hello);
    if (changes_) greeting.insert(greeting.size() - 1, cat(R"(,"changes":)", kChangesVersion));
    lines_ = cat(greeting, "\n", encode_hello(hello), "\n", encode_reset(start, extra));
    return write_with_reply();
  }

  absl::Status play(const CommandSource& next) {
    while (!was_interrupted()) {
      LOCKSTEP_ASSIGN(const std::optional<Command> command, next(session_));
      if (!command) return absl::OkStatus();
      LOCKSTEP_TRY(play_one(*command));
    }
    return absl::CancelledError(cut::kInterrupted);
  }

  [[nodiscard]] const Recording& recording() const { return recording_; }

  [[nodiscard]] std::vector<Caveat> caveats() const {
    std::vector<Caveat> found;
    if (recording_.refused > 0 && options_.keep_refusals) {
      const bool are_most = 2 * recording_.refused > recording_.steps;
      found.push_back({Caveat::Kind::skipped,
                       cat("the runtime refused ", counted(recording_.refused, "command"),
                           are_most ? ", which is most of them" : "", ", first ",
                           excerpt(recording_.first_refusal, 400)),
                       are_most});
    }
    std::vector<std::string> never;
    for (const auto& [name, was_accepted] : accepted_) {
      if (!was_accepted) never.push_back(name);
    }
    if (!never.empty()) {
      found.push_back(
          {Caveat::Kind::skipped, cat("never accepted: ", excerpt(join(never, ", "), 400))});
    }
    const std::vector<std::string> constants = constants_.pointers();
    if (recording_.steps - std::min(recording_.steps, recording_.refused) >=
            kStepsOfALongRecording &&
        !constants.empty()) {
      found.push_back({Caveat::Kind::assumed,
                       cat("these values never changed, so check where they are read from: ",
                           excerpt(join(constants, ", "), 1000))});
    }
    return found;
  }

 private:
  absl::Status play_one(const Command& command) {
    const Tick before = session_.tick();
    LOCKSTEP_TRY(session_.step(command));
    if (!session_.reply().ok()) {
      if (recording_.refused++ == 0) {
        recording_.first_refusal =
            cat("command ", session_.sequence(), " (", command.name, " ", command.args,
                "): ", session_.reply().error, ": ", session_.reply().message);
      }
      accepted_.try_emplace(command.name, false);
      if (!options_.keep_refusals) return absl::OkStatus();
    } else if (last_accepted_ != command.name) {
      accepted_[last_accepted_ = command.name] = true;
    }
    recording_.last_tick = session_.tick();
    lines_.clear();
    append_step(++recording_.steps, before, command, lines_);
    return write_with_reply();
  }

  absl::Status write_with_reply() {
    const std::size_t request_size = lines_.size();
    lines_ += '\n';
    const Reply& reply = session_.reply();
    // A model's values are its state itself, and cannot be read from the wrong place.
    if (reads_memory_ && !reply.values.empty()) constants_.add(reply.values);
    // A hash that is not that of the values says something of its own.
    keys_.hash = !options_.values_only || !keys_.values || reply.values.empty() ||
                 reply.hash != sha256(reply.values);
    append_reply(reply, keys_, lines_);
    if (changes_) {
      const std::string_view both = lines_;
      std::string shorter;
      changes_->append(both.substr(0, request_size), both.substr(request_size + 1), shorter);
      return file_.write(shorter);
    }
    lines_ += '\n';
    return file_.write(lines_);
  }

  Session& session_;
  CompressedFile& file_;
  const RecordOptions& options_;
  ReplyKeys keys_;
  std::string lines_;
  std::optional<TraceChanges> changes_;
  Recording recording_;
  // A model's values are its own members, and cannot be read from a wrong address.
  const bool reads_memory_ = !session_.hello().whole_state && session_.hello().engine != "lockstep";
  ConstantValues constants_;
  std::map<std::string, bool> accepted_;  // By the name of each command that was played.
  std::string last_accepted_;
};

absl::StatusOr<Recording> record_as(bool as_changes, Session& session, const Start& start,
                                    const CommandSource& next, const std::string& path,
                                    const RecordOptions& options) {
  LOCKSTEP_TRY(session.reset(start));
  LOCKSTEP_ASSIGN(CompressedFile file, CompressedFile::create(path));
  Recorder recorder(session, file, options, as_changes);
  LOCKSTEP_TRY(recorder.write_opening(folder_of(path)));
  const absl::Status played = recorder.play(next);
  const std::uint64_t steps = recorder.recording().steps;
  if (played.ok()) {
    if (steps == 0) return bad_input(path + ": no command was legal, so the trace has no step");
    LOCKSTEP_TRY(file.commit());
    Recording recording = recorder.recording();
    recording.caveats = recorder.caveats();
    return recording;
  }
  const std::string partial = partial_trace_path(path);
  if (steps == 0 || !file.commit_as(partial).ok() || file.is_direct()) return played;
  return absl::Status(played.code(), cat(message_of(played), "\nkept the ", counted(steps, "step"),
                                         " recorded so far as ", partial));
}

}  // namespace

absl::StatusOr<Recording> record(Session& session, const Start& start, const CommandSource& next,
                                 const std::string& path, const RecordOptions& options) {
  return record_as(false, session, start, next, path, options);
}

absl::StatusOr<Recording> record_changes(Session& session, const Start& start,
                                         const CommandSource& next, const std::string& path,
                                         RecordOptions options) {
  options.values_only = true;
  return record_as(true, session, start, next, path, options);
}

std::string partial_trace_path(const std::string& path) {
  const std::size_t extension = path.rfind(".jsonl");
  if (extension == std::string::npos || path.find('/', extension) != std::string::npos) {
    return path + ".partial";
  }
  return std::string(path).insert(extension, ".partial");
}

}  // namespace lockstep
