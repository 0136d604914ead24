#pragma once

#include <memory>

#include "oracle/target/back_end.h"

namespace lockstep::wine {

/// For `wine:` profiles (docs/wine.md).
[[nodiscard]] std::unique_ptr<target::BackEnd> make_back_end();

}  // namespace lockstep::wine
