#include "oracle/protocol/command_file.h"

#include "base/json_writer.h"
#include "oracle/protocol/decode.h"

namespace lockstep {

absl::StatusOr<std::optional<Command>> read_command(LineReader& lines) {
  std::string_view line;
  if (!lines.next(line)) {
    LOCKSTEP_TRY(lines.status());
    return std::nullopt;
  }
  thread_local JsonMessage message;
  Command command;
  message.parse(line);
  decode_command(message, command);
  LOCKSTEP_TRY(message.status(lines.name(), lines.line_number()));
  return command;
}

absl::StatusOr<std::vector<Command>> read_commands(const std::string& path) {
  LOCKSTEP_ASSIGN(LineReader lines, LineReader::open(path));
  std::vector<Command> commands;
  while (true) {
    LOCKSTEP_ASSIGN(std::optional<Command> command, read_command(lines));
    if (!command) break;
    commands.push_back(*std::move(command));
  }
  if (commands.empty()) return bad_input(lines.place() + ": the file holds no command");
  return commands;
}

std::string command_json(const Command& command) {
  JsonWriter json;
  json.begin_object().field("command", command.name).key("args").raw(command.args);
  return json.end_object().take();
}

}  // namespace lockstep
