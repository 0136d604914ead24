#pragma once

#include <memory>

#include "oracle/target/back_end.h"

namespace lockstep::native {

/// For `native:` profiles (docs/native.md).
[[nodiscard]] std::unique_ptr<target::BackEnd> make_back_end();

}  // namespace lockstep::native
