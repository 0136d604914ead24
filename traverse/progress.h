#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lockstep {

/// Where a traversal stands. Memory and disk are those of one process.
struct TraversalProgress {
  std::string stage;  ///< Empty outside a campaign.
  std::string_view phase;
  std::uint64_t depth = 0;
  std::uint64_t states = 0;  ///< In the finished levels.
  std::uint64_t states_per_second = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t disk_bytes = 0;
};

}  // namespace lockstep
