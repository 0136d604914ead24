#pragma once

#include "oracle/target/native/process_memory.h"
#include "oracle/target/native/thread.h"

namespace lockstep::native {

/// Carries out the instruction under a breakpoint, if it is one of the few with which functions and
/// loops begin. That saves the second stop of a single step. Returns whether it did.
[[nodiscard]] bool emulate(const ProcessMemory::Breakpoints::mapped_type& code,
                           std::size_t word_size, Thread& thread, ProcessMemory& memory);

}  // namespace lockstep::native
