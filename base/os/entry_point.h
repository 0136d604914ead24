#pragma once

#include <cstdint>

namespace lockstep {

/// The address at which the running program began.
[[nodiscard]] std::uint64_t own_entry_point();

}  // namespace lockstep
