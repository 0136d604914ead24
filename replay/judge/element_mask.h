#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "replay/divergence.h"

namespace lockstep {

/// The state without the elements of lists that a pattern such as "/objects/*/type=37" in the
/// mask's `ignore` picks. Nothing if the mask has no such pattern.
[[nodiscard]] std::optional<std::string> without_ignored_elements(std::string_view values,
                                                                  const FieldMask& mask);

}  // namespace lockstep
