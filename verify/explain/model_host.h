#pragma once

#include <cstdint>
#include <string>

#include "oracle/runtime.h"

// A compiled model in a child process, where it can be traced as any program is.
namespace lockstep::explain {

struct ModelHostOptions {
  std::string runtime;
  RuntimeOptions runtime_options;
  Start start;
  std::string commands;  ///< A command file.
  /// It calls the marker before the step of this number, and after it and each later one. The reset
  /// is step 0.
  std::uint64_t first_marked = 0;
};

/// The child's work.
absl::Status run_model_host(const ModelHostOptions& options);

/// How far the marker is from this program's entry point. Its argument is the address of the state,
/// or null if there is none yet.
[[nodiscard]] std::uint64_t marker_from_entry_point();

}  // namespace lockstep::explain
