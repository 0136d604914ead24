#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace lockstep {

/// The integers that each name stands for: NAME if there is one, else NAME[0], NAME[1] and so on.
using FormulaInputs = std::map<std::string, std::vector<std::int64_t>>;

/// Evaluates integer arithmetic with C's operators and precedence: | ^ & << >> + - * / % and
/// brackets. The longest name that fits is taken, so a name may contain '-'. Overflow, division by
/// zero and a formula that uses no input are errors.
absl::StatusOr<std::int64_t> evaluate_formula(std::string_view formula,
                                              const FormulaInputs& inputs);

}  // namespace lockstep
