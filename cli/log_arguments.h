#pragma once

#include "cli/command.h"
#include "replay/log/record_log.h"

// The arguments that say how to read a log.
namespace lockstep::cli {

/// Adds --hex, --decimal and --rename. If `log` is given, each needs it.
void add_log_options(Command& command, logs::LogOptions& options, const Argument* log = nullptr);

/// Those, and the ones that make commands and states of its rows.
void add_record_log_options(Command& command, logs::RecordLogOptions& options, const Argument& log);

}  // namespace lockstep::cli
