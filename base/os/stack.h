#pragma once

#include <cstddef>

namespace lockstep {

/// Gives the main thread, and every thread that starts from now on, this much stack beyond the
/// usual, as far as the system allows. Only what is used takes memory.
void reserve_stack(std::size_t bytes);

}  // namespace lockstep
