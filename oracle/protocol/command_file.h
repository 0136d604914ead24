#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/line_reader.h"
#include "base/status.h"
#include "oracle/protocol.h"

// Files of one {"command","args"} a line, as --commands and --alphabet take them.
namespace lockstep {

/// The next command; nothing at the end.
absl::StatusOr<std::optional<Command>> read_command(LineReader& lines);

/// All of them. A file with none is bad input.
absl::StatusOr<std::vector<Command>> read_commands(const std::string& path);

/// One line of such a file, without the line ending.
[[nodiscard]] std::string command_json(const Command& command);

}  // namespace lockstep
