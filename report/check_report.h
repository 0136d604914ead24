#pragma once

#include <string>

#include "verify/check/check.h"

namespace lockstep {

/// For a terminal, ending in a line break.
[[nodiscard]] std::string check_text(const CheckReport& report);

/// The --json object, without a line break.
[[nodiscard]] std::string check_json(const CheckReport& report);

}  // namespace lockstep
