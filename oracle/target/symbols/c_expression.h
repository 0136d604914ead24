#pragma once

#include <string>

#include "oracle/target/symbols/symbols.h"

namespace lockstep::target {

/// Compiles a C expression to offsets. In a record, `@` points to the element and a bare name may
/// be one of its members. "$" names are the context's. An error names the character.
absl::StatusOr<CValue> compile_c(const std::string& text, Symbols& symbols,
                                 const MapContext& context);

}  // namespace lockstep::target
