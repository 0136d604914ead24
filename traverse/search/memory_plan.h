#pragma once

#include <cstddef>
#include <cstdint>

#include "base/status.h"

namespace lockstep {

/// How one process divides its memory cap. No result depends on it.
struct MemoryPlan {
  unsigned workers = 1;
  std::size_t table_bytes = 0;  ///< The states and their index, or the tables that merge on disk.
  std::size_t exchange_bytes = 0;  ///< Each of the two exchanges that can be open at once.
  std::size_t array_bytes = 0;     ///< The analysis's outcomes. Its edges get twice as much.
  std::size_t graph_bytes = 0;     ///< What is remembered about an external runtime.
};

struct MemoryNeeds {
  std::uint64_t cap_bytes = 0;  ///< 0 for most of this process's share of the machine.
  unsigned threads = 1;         ///< The plan has fewer workers if their buffers do not fit.
  unsigned ranks = 1;
  unsigned ranks_on_this_machine = 1;
  std::size_t record_size = 0;
  std::size_t state_size = 0;   ///< Unpacked.
  std::size_t max_actions = 0;  ///< The successors that a worker holds at once.
  bool is_external = false;
};

/// Counts what is resident already. A cap that is too low is bad input, naming one that would do.
absl::StatusOr<MemoryPlan> plan_memory(const MemoryNeeds& needs);

}  // namespace lockstep
