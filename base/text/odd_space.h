#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace lockstep {

/// Where the text first has a character that looks like a space, or like nothing, and is no space
/// to a parser. Web pages and word processors put them in. npos if it has none.
[[nodiscard]] inline std::size_t find_odd_space(std::string_view text) {
  std::size_t first = std::string_view::npos;
  for (const std::string_view space : {"\u00A0", "\u2007", "\u202F", "\u200B", "\u3000"}) {
    first = std::min(first, text.find(space));
  }
  return first;
}

inline constexpr std::string_view kOddSpace = "a no-break space or another odd one";

}  // namespace lockstep
