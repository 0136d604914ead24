#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "oracle/target/symbols/source_map.h"
#include "oracle/target/watch/memory_watch.h"

namespace lockstep::target {

/// One instruction that writes an address.
struct Writer {
  std::vector<Frame> stack;  ///< Of its first write, the innermost first.
  std::uint64_t writes = 0;
  std::uint64_t first_step = 0;
  std::int64_t last_value = 0;
};

struct WritersResult {
  std::uint64_t steps = 0;
  std::vector<Writer> writers;  ///< The busiest first.
  std::vector<std::string> warnings;
};

/// Plays the commands, and lists the code that writes the number at `address`. That is the pointer
/// of one of the profile's values, or an address as the profile would spell it, and it is worked
/// out anew before each step.
absl::StatusOr<WritersResult> find_writers(Session& session, Inspectable& program,
                                           const NextCommand& next, const std::string& address,
                                           const MemoryWatchOptions& options, bool protects_pages);

}  // namespace lockstep::target
