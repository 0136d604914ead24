#pragma once

#include <memory>

#include "oracle/target/back_end.h"

namespace lockstep::dos {

/// For `dos:` profiles (docs/dos.md).
[[nodiscard]] std::unique_ptr<target::BackEnd> make_back_end();

}  // namespace lockstep::dos
