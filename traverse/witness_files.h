#pragma once

#include <span>
#include <string>

#include "base/status.h"
#include "oracle/runtime.h"
#include "traverse/traverse.h"

namespace lockstep {

inline constexpr std::string_view kCampaignTraceName = "campaign.jsonl";

/// Records each witness as a trace in `folder`, or in a folder for its stage there, and fills in
/// its path. File names follow the witnesses' names.
absl::Status write_witnesses(const Runtime& runtime, const std::string& folder,
                             TraversalReport& report);

/// Records one trace. A refused command is a runtime failure.
absl::Status write_witness(const Runtime& runtime, const Start& start,
                           std::span<const Command> commands, const std::string& path);

/// The traces below `folder` that this traversal did not write, such as an earlier run's.
[[nodiscard]] std::vector<std::string> other_traces_in(const std::string& folder,
                                                       const Traversal& traversal);

}  // namespace lockstep
