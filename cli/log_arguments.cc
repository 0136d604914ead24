#include "cli/log_arguments.h"

#include "absl/strings/str_split.h"

namespace lockstep::cli {

void add_log_options(Command& command, logs::LogOptions& options, const Argument* log) {
  for (Argument argument : {
           command.option("--hex", options.hex, "Digits in this column are hexadecimal")
               .shown_as("COLUMN"),
           command.option("--decimal", options.decimal, "Digits in this column are decimal")
               .shown_as("COLUMN"),
           command.option("--rename", options.renames, "Give a column another name")
               .shown_as("OLD=NEW"),
       }) {
    if (log != nullptr) argument.needs(*log);
  }
}

void add_record_log_options(Command& command, logs::RecordLogOptions& options,
                            const Argument& log) {
  command.option("--input", options.inputs.columns, "A column of the log that is an input")
      .shown_as("COLUMN[=ARGUMENT]")
      .needs(log);
  command.option("--command", options.inputs.command, "The command that each row plays")
      .shown_as("NAME")
      .needs(log);
  const auto take_buttons = [&options](const std::string& text) {
    options.inputs.buttons = absl::StrSplit(text, ',');
    return absl::OkStatus();
  };
  command.custom("--buttons", take_buttons, "The bits of an input mask, from the lowest")
      .shown_as("A,B,...")
      .needs(log);
  const auto take_timing = [&options](const std::string& text) {
    using enum logs::RowTiming;
    options.timing = text == "after" ? after : text == "before" ? before : start;
    return absl::OkStatus();
  };
  command.custom("--timing", take_timing, "Whether a row's state is from after or before its input")
      .one_of({"after", "before", "start"})
      .needs(log);
  command.option("--scale", options.scales, "Multiply a column, and round it")
      .shown_as("COLUMN=FACTOR")
      .needs(log);
  add_log_options(command, options.logs, &log);
}

}  // namespace lockstep::cli
