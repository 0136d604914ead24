#pragma once

#include <string_view>

#include "base/exit_code.h"
#include "base/status.h"

namespace lockstep {
struct ReplayResult;
}

namespace lockstep::cli {

/// A result, on stdout, exactly as given.
void print(std::string_view text);
void print_line(std::string_view text);

/// "lockstep: TEXT" on stderr, made safe for a terminal.
void note(std::string_view text);

/// A result's warnings, on stderr. One that its text shows as a caveat is not repeated to a person
/// who sees both on one terminal.
void warn_of(const ReplayResult& result, const std::string& prefix, bool is_json);

/// Prints the error and returns its exit code.
ExitCode report_error(const absl::Status& error);

}  // namespace lockstep::cli
