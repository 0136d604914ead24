#include "cli/output.h"

#include <algorithm>
#include <cstdio>

#include "base/os/descriptor.h"
#include "base/text.h"
#include "replay/replayer.h"

namespace lockstep::cli {

void print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void print_line(std::string_view text) {
  print(text);
  print("\n");
}

void note(std::string_view text) {
  std::fflush(stdout);
  std::fprintf(stderr, "lockstep: %s\n", printable(text, true).c_str());
}

void warn_of(const ReplayResult& result, const std::string& prefix, bool is_json) {
  const bool shows_caveats = !is_json && is_terminal(kStandardOutput);
  for (const std::string& warning : result.warnings) {
    if (shows_caveats && std::ranges::count(result.caveats, warning, &Caveat::text) > 0) continue;
    note("warning: " + prefix + printable(warning));
  }
}

ExitCode report_error(const absl::Status& error) {
  note((absl::IsCancelled(error) ? "stopped: " : "error: ") + message_of(error));
  return exit_code_of(error);
}

}  // namespace lockstep::cli
