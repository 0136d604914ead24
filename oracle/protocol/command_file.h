#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/line_reader.h"
#include "base/status.h"
#include "oracle/protocol.h"

// Files of one {"command","args"} a line, or of one array of them, as --commands and --alphabet
// take them.
namespace lockstep {

/// Gives each line's command as soon as that line has arrived. An array is read whole.
class CommandReader {
 public:
  static absl::StatusOr<CommandReader> open(const std::string& path);

  /// Nothing at the end. A file with no command is bad input.
  absl::StatusOr<std::optional<Command>> next();

 private:
  explicit CommandReader(LineReader lines) : lines_(std::move(lines)) {}
  absl::Status read_array(std::string_view first_line);

  LineReader lines_;
  std::vector<Command> array_;
  std::size_t given_ = 0;
};

/// All of them.
absl::StatusOr<std::vector<Command>> read_commands(const std::string& path);

/// One line of such a file, without the line ending.
[[nodiscard]] std::string command_json(const Command& command);

}  // namespace lockstep
