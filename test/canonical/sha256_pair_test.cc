#include "canonical/sha256_pair.h"

#include <doctest/doctest.h>

namespace lockstep {
namespace {

TEST_CASE("two texts of any lengths hash as OpenSSL hashes each") {
  std::string bytes;
  for (unsigned at = 0; at < 400; ++at) bytes += static_cast<char>(at * 167 + at / 7);
  for (std::size_t first = 0; first < 200; ++first) {
    for (std::size_t second = 0; second < 200; second += 3) {
      const std::string_view one = std::string_view(bytes).substr(0, first);
      const std::string_view other = std::string_view(bytes).substr(first, second);
      REQUIRE((sha256_pair(one, other) == std::array{sha256(one), sha256(other)}));
    }
  }
}

}  // namespace
}  // namespace lockstep
