#pragma once

#include "base/os/ipc/process.h"
#include "oracle/runtime.h"

namespace lockstep {

/// Each copy is a new process that speaks the protocol. `name` stands in errors and reports.
[[nodiscard]] Runtime runtime_of_process(std::string name, ProcessOptions process,
                                         std::chrono::milliseconds timeout);

/// Whether the shell reads the rest of this spelling, so that a path put into it must be quoted.
[[nodiscard]] bool holds_shell_line(std::string_view spelling);

/// The same runtime, but one that runs in this process is started by `lockstep serve` instead.
[[nodiscard]] Runtime in_fresh_processes(const Runtime& runtime, const RuntimeOptions& options);

}  // namespace lockstep
