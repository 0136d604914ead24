#include "oracle/protocol/command_file.h"

#include "base/json_writer.h"
#include "base/text/text_lines.h"
#include "oracle/protocol/decode.h"

namespace lockstep {

absl::StatusOr<CommandReader> CommandReader::open(const std::string& path) {
  LOCKSTEP_ASSIGN(LineReader lines, LineReader::open(path));
  return CommandReader(std::move(lines));
}

absl::Status CommandReader::read_array(std::string_view first_line) {
  const std::size_t first = lines_.line_number();
  std::string text(first_line);
  std::string_view line;
  for (std::size_t last = first; lines_.next(line); last = lines_.line_number()) {
    text.append(lines_.line_number() - last, '\n').append(line);
  }
  LOCKSTEP_TRY(lines_.status());
  LOCKSTEP_ASSIGN(const JsonDocument document, JsonDocument::parse(text, lines_.name(), first));
  array_ = decode_commands(document.root());
  return document.status();
}

absl::StatusOr<std::optional<Command>> CommandReader::next() {
  std::string_view line;
  if (array_.empty() && lines_.next(line)) {
    if (given_ == 0 && trimmed(line).starts_with('[')) {
      LOCKSTEP_TRY(read_array(line));
    } else {
      thread_local JsonMessage message;
      Command command;
      message.parse(line);
      decode_command(message, command);
      LOCKSTEP_TRY(message.status(lines_.name(), lines_.line_number()));
      ++given_;
      return command;
    }
  }
  LOCKSTEP_TRY(lines_.status());
  if (given_ < array_.size()) return std::move(array_[given_++]);
  if (given_ == 0) return bad_input(lines_.place() + ": the file holds no command");
  return std::nullopt;
}

absl::StatusOr<std::vector<Command>> read_commands(const std::string& path) {
  LOCKSTEP_ASSIGN(CommandReader reader, CommandReader::open(path));
  std::vector<Command> commands;
  while (true) {
    LOCKSTEP_ASSIGN(std::optional<Command> command, reader.next());
    if (!command) return commands;
    commands.push_back(*std::move(command));
  }
}

std::string command_json(const Command& command) {
  JsonWriter json;
  json.begin_object().field("command", command.name).key("args").raw(command.args);
  return json.end_object().take();
}

}  // namespace lockstep
