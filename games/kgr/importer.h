#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "evidence/checked_reader.h"
#include "games/kgr/level.h"

namespace lockstep::kgr {

struct PackLevel {
  int number = 0;
  std::string layout;  ///< A letter for each cell, row by row.
  bool dig_while_falling = true;
};

/// A file `game_PREFIX.txt`.
struct Pack {
  std::string prefix;
  RuleSet rules = RuleSet::traditional;
  bool dig_while_falling = true;
  std::vector<PackLevel> levels;
};

/// A group of a file `sol_*.txt` or `rec_*.txt`.
struct RecordedLevel {
  std::string group;
  std::string prefix;  ///< This and `number` name the level whose dig_while_falling applies.
  int number = 0;
  RuleSet rules = RuleSet::traditional;
  std::string layout;
  Recording recording;
};

/// A refusal names the file and the line. What they use of the file counts as understood.
absl::StatusOr<Pack> read_pack(CheckedReader& file);
/// All of them, or only that of one group. There is at least one.
absl::StatusOr<std::vector<RecordedLevel>> read_recordings(CheckedReader& file,
                                                           std::string_view only = {});
[[nodiscard]] std::vector<std::string> group_names(CheckedReader& file);

/// The layout must be one that a reader has returned.
[[nodiscard]] Level make_level(std::string_view layout, RuleSet rules, bool dig_while_falling);

}  // namespace lockstep::kgr
