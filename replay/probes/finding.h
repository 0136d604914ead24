#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "replay/divergence.h"

namespace lockstep {

/// Something that a runtime did and should not have: a divergence from itself, and the way there.
struct Finding {
  /// "at reset", or "at step 3 (tick 12), COMMAND".
  [[nodiscard]] std::string place() const;
  /// One line, with the place and the first field.
  [[nodiscard]] std::string text() const;

  std::string what;
  std::vector<Command> commands;  ///< From the reset, ending with the step that shows it.
  Divergence divergence;          ///< Its tick is the one after those commands.
};

/// Nothing if all is well.
using Probed = absl::StatusOr<std::optional<Finding>>;

}  // namespace lockstep

/// Returns from the enclosing function if a Probed is an error or holds a finding.
#define LOCKSTEP_PROBE(...)                                                               \
  do {                                                                                    \
    if (::lockstep::Probed probed = (__VA_ARGS__); !probed.ok() || probed->has_value()) { \
      return probed;                                                                      \
    }                                                                                     \
  } while (false)
