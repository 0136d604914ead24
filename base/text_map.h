#pragma once

#include <xxhash.h>

#include <functional>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"

namespace lockstep {

struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const {
    return XXH3_64bits(text.data(), text.size());
  }
};

/// For a look-up on every step: on a line of JSON, XXH3 is quicker than Abseil's hash.
template <class Value>
using TextMap = absl::flat_hash_map<std::string, Value, TextHash, std::equal_to<>>;

}  // namespace lockstep
