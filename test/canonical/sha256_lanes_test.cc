#include "canonical/sha256_lanes.h"

#include <doctest/doctest.h>

#include <algorithm>

namespace lockstep {
namespace {

TEST_CASE("three texts of any lengths hash as OpenSSL hashes each") {
  std::string bytes;
  for (unsigned at = 0; at < 400; ++at) bytes += static_cast<char>(at * 167 + at / 7);
  for (std::size_t first = 0; first < 200; ++first) {
    for (std::size_t second = 0; second < 200; second += 3) {
      const std::string_view all = bytes;
      LaneTexts texts = {all.substr(0, first), all.substr(first, second),
                         all.substr(9, 2 * second)};
      std::ranges::rotate(texts, texts.begin() + first % kShaLanes);
      REQUIRE((sha256_lanes(texts) ==
               std::array{sha256(texts[0]), sha256(texts[1]), sha256(texts[2])}));
    }
  }
}

}  // namespace
}  // namespace lockstep
