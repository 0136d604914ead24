#pragma once

#include <string>
#include <string_view>

#include "base/status.h"
#include "evidence/import_result.h"
#include "games/efp/world.h"

namespace lockstep::efp {

/// Reads the constants and runs the level scripts of an iNES image. It does not check the hash.
absl::StatusOr<Imported<World>> import_rom(std::string_view bytes, const std::string& name);

/// The import as one line of JSON; docs/efp.md lists the keys.
[[nodiscard]] std::string normal_form(const Imported<World>& imported);

/// A row of the grid: '.' is free, '#' a white wall and 'R' a red one.
[[nodiscard]] std::string row_text(const WallGrid& walls, int row);

}  // namespace lockstep::efp
