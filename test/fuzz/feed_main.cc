// Usage: feed TARGET FILE...
// Runs a fuzz target without libFuzzer, and prints "ok" or "refused: WHY" for each file.
#include <cstdio>

#include "base/check.h"
#include "base/os/file.h"
#include "base/text.h"
#include "test/fuzz/target.h"

int main(int argc, char** argv) {
  using namespace lockstep;
  LOCKSTEP_CHECK(argc >= 2);
  const fuzz::Target target = fuzz::find_target(argv[1]);
  for (int index = 2; index < argc; ++index) {
    const absl::Status status = target(read_file(argv[index]).value());
    std::puts(status.ok() ? "ok" : ("refused: " + excerpt(message_of(status), 200)).c_str());
    std::fflush(stdout);
  }
}
