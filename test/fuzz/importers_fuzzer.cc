// Byte 0 chooses the parser, and byte 1 says how many of the next bytes are the other file.
#include <algorithm>
#include <cstdint>

#include "test/extract/parsers.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace lockstep;
  if (size < 2) return 0;
  const std::string_view rest(reinterpret_cast<const char*>(data) + 2, size - 2);
  const std::size_t split = std::min<std::size_t>(data[1], rest.size());
  parsers::run(parsers::kAll[data[0] % parsers::kAll.size()], rest.substr(split),
               rest.substr(0, split))
      .IgnoreError();
  return 0;
}
