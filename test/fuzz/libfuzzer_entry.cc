// The environment variable LOCKSTEP_FUZZ_TARGET names the target.
#include <cstdint>
#include <cstdlib>

#include "test/fuzz/target.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const name = std::getenv("LOCKSTEP_FUZZ_TARGET");
  static const lockstep::fuzz::Target target = lockstep::fuzz::find_target(name ? name : "");
  target({reinterpret_cast<const char*>(data), size}).IgnoreError();
  return 0;
}
