#pragma once

#include <cstddef>
#include <functional>

namespace lockstep {

/// The processors that this process may use; at least 1.
[[nodiscard]] unsigned available_processors();

/// Calls `work(index)` for every index below `count`, on up to `threads` threads that take the
/// indices in rising order. Returns when all are done.
void for_each_in_parallel(std::size_t count, unsigned threads,
                          const std::function<void(std::size_t)>& work);

}  // namespace lockstep
