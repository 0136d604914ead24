#pragma once

#include <string>

#include "base/status.h"
#include "sim/game.h"

namespace lockstep::kgr {

/// Every pack and recording among the files, as one line of JSON; docs/kgr.md lists the keys.
absl::StatusOr<std::string> normal_form(std::span<const lockstep_media_file> files);

}  // namespace lockstep::kgr
