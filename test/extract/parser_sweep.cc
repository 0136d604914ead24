// Usage: parser_sweep whole|cut|corrupt PARSER FILE [OTHER]
// Prints "ok" or the refusal for the file, for each shorter length, or for each byte changed.
#include <cstdio>

#include "base/os/file.h"
#include "test/extract/parsers.h"

int main(int argc, char** argv) {
  using namespace lockstep;
  LOCKSTEP_CHECK(argc >= 4);
  const std::string_view mode = argv[1];
  const std::string bytes = read_file(argv[3]).value();
  const std::string other = argc > 4 ? read_file(argv[4]).value() : "";
  const auto report = [&](std::string_view input) {
    for (const parsers::Parser& parser : parsers::kAll) {
      if (parser.name != argv[2]) continue;
      const absl::Status status = parsers::run(parser, input, other);
      std::puts(status.ok() ? "ok" : message_of(status).c_str());
    }
  };
  if (mode == "whole") report(bytes);
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (mode == "cut") report(std::string_view(bytes).substr(0, at));
    if (mode != "corrupt") continue;
    std::string changed = bytes;
    changed[at] = static_cast<char>(~changed[at]);
    report(changed);
  }
}
