#pragma once

#include <string>

#include "base/status.h"
#include "oracle/runtime.h"
#include "traverse/traverse.h"

namespace lockstep {

/// Creates the folder and tries it for writing. An earlier run's witnesses get ".old" after their
/// names, until they are written again. A campaign's are also looked for one folder down.
absl::Status prepare_witness_folder(const std::string& folder, bool is_campaign);

/// Records each witness as a trace in `folder`, or in a folder for its stage there, and fills in
/// its path. File names follow the witnesses' names. If the run is stopped, that is a caveat.
absl::Status write_witnesses(const Runtime& runtime, const std::string& folder,
                             TraversalReport& report);

/// Likewise for the trace of the whole campaign, if there is one.
absl::Status write_campaign(const Runtime& runtime, const std::string& folder,
                            Traversal& traversal);

/// The traces below `folder` that this traversal did not write, such as an earlier run's.
[[nodiscard]] std::vector<std::string> other_traces_in(const std::string& folder,
                                                       const Traversal& traversal);

}  // namespace lockstep
