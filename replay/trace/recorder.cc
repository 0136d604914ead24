#include "replay/recorder.h"

#include "base/cat.h"
#include "base/json_text.h"
#include "base/os/file.h"
#include "base/os/interrupt.h"
#include "base/text.h"
#include "canonical/file_hash.h"
#include "oracle/protocol/encode.h"

namespace lockstep {
namespace {

class Recorder {
 public:
  Recorder(Session& session, AtomicFile& file, const RecordOptions& options)
      : session_(session), file_(file), options_(options) {
    keys_.values = !options.hash_only;
  }

  absl::Status write_opening(const std::string& trace_folder) {
    Start start = session_.start();
    std::string extra;
    if (is_scenario_file(start.scenario) && is_regular_file(start.scenario)) {
      LOCKSTEP_ASSIGN(const Digest hash, sha256_of_file(start.scenario));
      extra = cat(R"(,"scenario_sha256":")", hash.hex(), "\"");
      start.scenario = relative_path(start.scenario, trace_folder);
    }
    if (!options_.source.empty()) extra += cat(R"(,"source":)", options_.source);
    lines_ = cat(encode_request(Request::Op::hello), "\n", encode_hello(session_.hello()), "\n",
                 encode_reset(start, extra));
    return write_with_reply();
  }

  absl::Status play(const CommandSource& next) {
    while (!was_interrupted()) {
      LOCKSTEP_ASSIGN(const std::optional<Command> command, next(session_));
      if (!command) return absl::OkStatus();
      LOCKSTEP_TRY(play_one(*command));
    }
    return bad_input("interrupted");
  }

  [[nodiscard]] const Recording& recording() const { return recording_; }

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
      if (!options_.keep_refusals) return absl::OkStatus();
    }
    recording_.last_tick = session_.tick();
    lines_.clear();
    append_step(++recording_.steps, before, command, lines_);
    return write_with_reply();
  }

  absl::Status write_with_reply() {
    lines_ += '\n';
    append_reply(session_.reply(), keys_, lines_);
    lines_ += '\n';
    return file_.write(lines_);
  }

  Session& session_;
  AtomicFile& file_;
  const RecordOptions& options_;
  ReplyKeys keys_;
  std::string lines_;
  Recording recording_;
};

}  // namespace

absl::StatusOr<Recording> record(Session& session, const Start& start, const CommandSource& next,
                                 const std::string& path, const RecordOptions& options) {
  LOCKSTEP_TRY(session.reset(start));
  LOCKSTEP_ASSIGN(AtomicFile file, AtomicFile::create(path));
  Recorder recorder(session, file, options);
  LOCKSTEP_TRY(recorder.write_opening(folder_of(path)));
  const absl::Status played = recorder.play(next);
  const std::uint64_t steps = recorder.recording().steps;
  if (played.ok()) {
    if (steps == 0) return bad_input(path + ": no command was legal, so the trace has no step");
    LOCKSTEP_TRY(file.commit());
    return recorder.recording();
  }
  const std::string partial = partial_trace_path(path);
  if (steps == 0 || !file.commit_as(partial).ok() || file.is_direct()) return played;
  return absl::Status(played.code(), cat(message_of(played), "\nkept the ", counted(steps, "step"),
                                         " recorded so far as ", partial));
}

std::string partial_trace_path(const std::string& path) {
  const std::size_t extension = path.rfind(".jsonl");
  if (extension == std::string::npos || path.find('/', extension) != std::string::npos) {
    return path + ".partial";
  }
  return std::string(path).insert(extension, ".partial");
}

}  // namespace lockstep
