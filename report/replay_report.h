#pragma once

#include <span>
#include <string>

#include "base/json_writer.h"
#include "replay/replayer.h"

namespace lockstep {

/// The verdict in a few words.
[[nodiscard]] std::string replay_headline(const ReplayResult& result);

/// For a terminal, ending in a line break. `reproduce` is the command line that shows it again.
[[nodiscard]] std::string replay_text(const ReplayResult& result, const std::string& reproduce);

/// "3 traces: 2 match, 1 diverged".
[[nodiscard]] std::string replay_summary(std::span<const ReplayResult> results);

/// The options that ask for this mask on a command line, each with a space before it.
[[nodiscard]] std::string mask_arguments(const FieldMask& mask);

/// The command line that shows a replay's result again. `media` may be empty.
[[nodiscard]] std::string replay_command_line(const std::string& trace, const std::string& runtime,
                                              const std::string& media, const FieldMask& mask);

[[nodiscard]] std::string replay_json(const ReplayResult& result);

/// The members of the --json object, so that a caller can add its own.
void write_replay_members(const ReplayResult& result, JsonWriter& json);

}  // namespace lockstep
