#pragma once

#include <span>
#include <string>

#include "base/status.h"
#include "oracle/runtime.h"
#include "traverse/report.h"

namespace lockstep {

/// Records each witness as a trace in `folder`, or in a folder for its stage there, and fills in
/// its path. File names follow the witnesses' names.
absl::Status write_witnesses(const Runtime& runtime, const std::string& folder,
                             TraversalReport& report);

/// Records one trace. A refused command is a runtime failure.
absl::Status write_witness(const Runtime& runtime, const Start& start,
                           std::span<const Command> commands, const std::string& path);

}  // namespace lockstep
