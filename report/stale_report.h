#pragma once

#include <string>

#include "base/status.h"

namespace lockstep {

/// Removes the file if it is a JUnit report or a page that Lockstep wrote, so that an earlier green
/// one cannot outlive a run that does not finish. Any other file stays, since its name may be a
/// slip.
absl::Status remove_stale_report(const std::string& path);

}  // namespace lockstep
