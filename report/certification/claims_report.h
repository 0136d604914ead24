#pragma once

#include <string>

#include "verify/claims/claim_check.h"

namespace lockstep {

/// Each ends in a line break.
[[nodiscard]] std::string claims_text(const ClaimsReport& report);
[[nodiscard]] std::string claims_json(const ClaimsReport& report);

}  // namespace lockstep
