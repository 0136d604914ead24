#pragma once

#include <span>
#include <string>

#include "replay/replayer.h"

namespace lockstep {

/// One test case a trace. An unverified trace is a failure, since it is no pass. `reproduce` holds
/// each result's command line.
[[nodiscard]] std::string junit_xml(std::span<const ReplayResult> results,
                                    std::span<const std::string> reproduce);

}  // namespace lockstep
