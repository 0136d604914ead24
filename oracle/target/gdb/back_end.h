#pragma once

#include <memory>

#include "oracle/target/back_end.h"

namespace lockstep::gdb {

/// For `gdb:` profiles (docs/gdb.md).
[[nodiscard]] std::unique_ptr<target::BackEnd> make_back_end();

}  // namespace lockstep::gdb
