#pragma once

namespace lockstep {

/// From now on the first SIGINT or SIGTERM only sets a flag, so that long work can keep what it
/// has. A second one ends the process as usual. A soft limit on processor time sets it too.
void catch_interrupts();

[[nodiscard]] bool was_interrupted();

/// Waits until a read would not block. False if an interrupt comes and the input stays silent.
[[nodiscard]] bool await_input(int descriptor);

}  // namespace lockstep
