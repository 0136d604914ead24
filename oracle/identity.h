#pragma once

#include <string>

#include "base/status.h"

namespace lockstep {

class Runtime;

/// A hex digest of the code behind a runtime, which tells one build from another.
absl::StatusOr<std::string> code_identity(const Runtime& runtime);

}  // namespace lockstep
