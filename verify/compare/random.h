#pragma once

#include <cstdint>
#include <string_view>

#include "traverse/seek/random.h"

namespace lockstep::compare {

using seek::mixed;
using seek::Random;

[[nodiscard]] std::uint64_t hash_of_text(std::string_view text);

}  // namespace lockstep::compare
