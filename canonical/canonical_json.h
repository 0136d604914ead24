#pragma once

#include <string>
#include <string_view>

#include "base/status.h"
#include "canonical/pointer_set.h"

namespace lockstep {

/// The canonical form of a state given as any JSON object: the bytes that the state hash covers.
/// Drops the standard volatile fields and those in `volatile_fields`. An error names `name`, the
/// line, the byte and the path.
absl::StatusOr<std::string> canonical_state(std::string_view json,
                                            const PointerSet& volatile_fields = {},
                                            std::string_view name = "values");

/// The canonical form of any JSON value, with nothing dropped.
absl::StatusOr<std::string> canonical_json(std::string_view json, std::string_view name = "JSON");

}  // namespace lockstep
