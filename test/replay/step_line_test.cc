#include "replay/trace/step_line.h"

#include <doctest/doctest.h>

#include <charconv>
#include <string>

namespace lockstep {
namespace {

TEST_CASE("a labelled number is read as std::from_chars reads it, whatever follows") {
  const std::string digits = "9071823645546372819";
  for (std::size_t count = 0; count <= digits.size(); ++count) {
    for (int byte = 0; byte < 256; ++byte) {
      const std::string rest = std::string(1, static_cast<char>(byte)) + ",9999999";
      const std::string line = "n:" + digits.substr(0, count) + rest;
      std::uint64_t expected = 0;
      const char* const end =
          std::from_chars(line.data() + 2, line.data() + line.size(), expected).ptr;
      const auto length = end - (line.data() + 2);

      std::string_view text = line;
      std::uint64_t number = 0;
      const bool is_taken = take_labelled_number(text, "n:", number);
      REQUIRE(is_taken == (length > 0 && length < 20));
      if (is_taken) REQUIRE((number == expected && text.data() == end));
    }
  }
}

TEST_CASE("texts are the same only if every byte is") {
  for (std::size_t size = 0; size < 300; ++size) {
    const std::string text(size, 'a');
    REQUIRE(is_same_text(text, std::string(size, 'a')));
    REQUIRE_FALSE(is_same_text(text, text + 'a'));
    for (std::size_t at = 0; at < size; ++at) {
      REQUIRE_FALSE(is_same_text(text, std::string(text).replace(at, 1, "b")));
    }
  }
}

}  // namespace
}  // namespace lockstep
