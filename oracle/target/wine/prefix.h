#pragma once

#include <string>
#include <vector>

#include "oracle/target/wine/installation.h"

namespace lockstep::wine {

/// Gives `folder` a Wine prefix of its own, beside what it holds, in which nothing has run before.
/// The first call on a machine makes the prefix that all are copied from, which is slow.
absl::Status add_fresh_prefix(const Installation& wine, const std::string& folder);

/// The settings, as ProcessOptions has them, with which Wine uses nothing outside that prefix.
[[nodiscard]] std::vector<std::string> prefix_environment(const Installation& wine,
                                                          const std::string& folder);

}  // namespace lockstep::wine
