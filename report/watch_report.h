#pragma once

#include <string>

#include "oracle/memory/watch.h"

namespace lockstep {

/// A table for a terminal, ending in a line break.
[[nodiscard]] std::string watch_text(const WatchResult& result);

/// One JSON object a line, for each value.
[[nodiscard]] std::string watch_json(const WatchResult& result);

namespace target {
struct WritersResult;
}

[[nodiscard]] std::string writers_text(const target::WritersResult& result);
[[nodiscard]] std::string writers_json(const target::WritersResult& result);

}  // namespace lockstep
