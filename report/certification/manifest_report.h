#pragma once

#include <string>

#include "verify/certify/certify.h"

namespace lockstep {

/// Each ends in a line break. A manifest with faults is not repeated: only the faults are.
[[nodiscard]] std::string manifest_text(const Verification& verification);
[[nodiscard]] std::string manifest_json(const Verification& verification);

}  // namespace lockstep
