#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/status.h"
#include "oracle/session.h"

namespace lockstep {

/// Gives the next command to play; nothing at the end.
using CommandSource = std::function<absl::StatusOr<std::optional<Command>>(Session&)>;

/// The commands must outlive the source.
[[nodiscard]] CommandSource listed_commands(std::span<const Command> commands);

/// Streams a command file.
absl::StatusOr<CommandSource> commands_in_file(const std::string& path);

/// `count` random legal commands, fewer if the game ends, the same for one seed on every machine.
/// They come out of `alphabet` unless it is empty; a refused one is then struck out for that state.
[[nodiscard]] CommandSource random_commands(std::uint64_t count, std::uint64_t seed,
                                            std::vector<Command> alphabet = {});

struct RecordOptions {
  bool hash_only = false;
  /// If false, refused commands are left out of the trace.
  bool keep_refusals = true;
  /// A JSON object that says where the commands came from; kept as "source" in the reset request.
  std::string source;
  /// Leaves out each hash that the values imply. Hashes do not compress.
  bool values_only = false;
};

struct Recording {
  std::uint64_t steps = 0;
  std::uint64_t refused = 0;
  Tick last_tick = 0;
  std::string first_refusal;  ///< For a person to read.
  /// Refused commands. If they are most of the trace, it is written and is still no success.
  std::vector<Caveat> caveats;
};

/// Resets the runtime, plays the commands and replaces `path` with the trace. After an error the
/// steps so far are kept as a valid trace under partial_trace_path(path), which the error names.
/// A name that ends in .zst or .gz gives a compressed trace.
/// With no step to record, `path` stays as it was and that is bad input.
absl::StatusOr<Recording> record(Session& session, const Start& start, const CommandSource& next,
                                 const std::string& path, const RecordOptions& options = {});

/// "run.jsonl" gives "run.partial.jsonl".
[[nodiscard]] std::string partial_trace_path(const std::string& path);

}  // namespace lockstep
