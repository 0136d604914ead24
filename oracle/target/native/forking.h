#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "oracle/target/native/tracer.h"

namespace lockstep::native {

/// A stopped fork of the program, which never runs.
struct Fork {
  Thread process;
  ProcessMemory::Breakpoints breakpoints;
  std::optional<std::uint64_t> stopped_at;
  /// By descriptor. All forks share their open files, and so the places in them.
  std::map<int, std::uint64_t> file_offsets;
};

/// Makes the stopped program call fork. `scratch` is code that never runs again.
absl::StatusOr<Fork> fork_program(Tracer& tracer, std::uint64_t scratch);

/// Ends the program, and goes on with a fork of the fork.
absl::Status resume_from(Fork& fork, Tracer& tracer, std::uint64_t scratch);

/// Makes a stopped thread call mprotect on one page.
absl::Status protect_page(Tracer& tracer, Thread& thread, std::uint64_t scratch, std::uint64_t page,
                          int protection);

}  // namespace lockstep::native
