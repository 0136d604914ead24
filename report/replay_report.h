#pragma once

#include <string>

#include "base/json_writer.h"
#include "replay/replayer.h"

namespace lockstep {

/// For a terminal, ending in a line break. `reproduce` is the command line that shows it again.
[[nodiscard]] std::string replay_text(const ReplayResult& result, const std::string& reproduce);

/// The members of the --json object, so that a caller can add its own.
void write_replay_members(const ReplayResult& result, JsonWriter& json);

}  // namespace lockstep
