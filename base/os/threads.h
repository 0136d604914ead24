#pragma once

#include <chrono>
#include <cstddef>

namespace lockstep {

[[nodiscard]] std::size_t own_thread_count();

/// Waits, by the real clock, for `least` and then until no other thread of this process is ready
/// to run, but no longer than `most`.
void wait_for_other_threads(std::chrono::milliseconds least, std::chrono::milliseconds most);

}  // namespace lockstep
