#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/status.h"
#include "replay/recorder.h"

// A trace of changes, which docs/formats.md specifies. Its steps are edits of the step before.
namespace lockstep {

inline constexpr std::uint64_t kChangesVersion = 1;

/// What the writer and the reader of such a trace both know of the lines so far.
class TraceChanges {
 public:
  /// Appends an exchange, as changes where that is shorter.
  void append(std::string_view request, std::string_view reply, std::string& out);

  /// Each takes any line of the trace, and makes it the whole line that it stands for. That is
  /// valid until the next of its kind. A line of changes where a request is due stands for the
  /// reply too.
  absl::Status expand_request(std::string_view& line);
  absl::Status expand_reply(std::string_view& line);

 private:
  void note_request(std::string_view line);
  void note_reply(std::string_view line);
  /// The last step's command as the next step; empty if there is none.
  const std::string& repeated_request();
  bool apply(std::string_view changes);

  std::string command_;  // The end of the last request, if that was a step.
  std::uint64_t sequence_ = 0;
  std::string request_;
  std::string reply_;  // The last one that had a tick.
  std::size_t body_start_ = 0;
  Tick tick_ = 0;
  std::string next_;
};

/// As record, but the trace holds changes, and no hash that the values imply.
absl::StatusOr<Recording> record_changes(Session& session, const Start& start,
                                         const CommandSource& next, const std::string& path,
                                         RecordOptions options);

}  // namespace lockstep
