#include "cli/output.h"

#include <cstdio>

#include "base/text.h"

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

ExitCode report_error(const absl::Status& error) {
  note("error: " + message_of(error));
  return exit_code_of(error);
}

}  // namespace lockstep::cli
