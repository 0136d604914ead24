#pragma once

#include <string>

#include "traverse/report.h"

namespace lockstep {

/// The --json object, on one line with no line ending.
[[nodiscard]] std::string traversal_json(const TraversalReport& report);

}  // namespace lockstep
