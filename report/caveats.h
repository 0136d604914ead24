#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/caveat.h"
#include "base/json_writer.h"

namespace lockstep {

/// One plain line each, which is not yet safe for a terminal.
[[nodiscard]] std::vector<std::string> caveat_lines(std::span<const Caveat> caveats);

/// Those lines for a terminal, indented and each ending in a line break.
[[nodiscard]] std::string caveats_text(std::span<const Caveat> caveats);

/// The member "caveats" of a --json object.
void write_caveats(std::span<const Caveat> caveats, JsonWriter& json);

}  // namespace lockstep
