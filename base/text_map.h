#pragma once

#include <xxhash.h>

#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "base/text/same_text.h"

namespace lockstep {

struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const {
    return XXH3_64bits(text.data(), text.size());
  }
};

struct TextEquality {
  using is_transparent = void;
  bool operator()(std::string_view a, std::string_view b) const { return is_same_text(a, b); }
};

/// For a look-up on every step: on a line of JSON, XXH3 is quicker than Abseil's hash.
template <class Value>
using TextMap = absl::flat_hash_map<std::string, Value, TextHash, TextEquality>;

}  // namespace lockstep
