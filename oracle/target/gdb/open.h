#pragma once

#include <string>

#include "base/status.h"
#include "oracle/runtime.h"

namespace lockstep {

/// The runtime of a `gdb:` profile (docs/gdb.md). The profile, the program and the media are
/// checked now; nothing is started before an adapter's first reset.
absl::StatusOr<AdapterFactory> open_gdb(const std::string& profile_path,
                                        const RuntimeOptions& options, RuntimeTraits& traits);

}  // namespace lockstep
