#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "traverse/search/checkpoint.h"
#include "traverse/seek/archive.h"
#include "traverse/seek/dive.h"
#include "traverse/seek/guide.h"

namespace lockstep::seek {

/// How often a command has been tried, and has led to a new cell.
struct CommandRecord {
  std::uint64_t uses = 0;
  std::uint64_t finds = 0;

  void fields(auto& archive) { archive(uses, finds); }
};

/// All that decides how a seek goes on. It only changes between rounds.
struct SeekState {
  /// Loads the folder's checkpoint over a state that has begun. False if there is none.
  absl::StatusOr<bool> load(const CheckpointOptions& options, CommandTable& commands,
                            RunControl& control);
  absl::Status save(const CheckpointOptions& options, const CommandTable& commands) const;

  void fields(auto& coder) {
    coder(guide, archive, dives, commands_used, found, saw_loss, round, cells, moves, steps, depth,
          pass_began, last_new_cell, last_new_place, last_best_score, dry_passes);
  }

  Guide guide;
  Archive archive;
  std::vector<Dive> dives;
  std::vector<CommandRecord> commands_used;  ///< By command.
  std::map<std::uint32_t, Moves> found;      ///< By mark.
  bool saw_loss = false;

  // Of all passes. A pass is the life of one archive.
  std::uint64_t round = 0;
  std::uint64_t cells = 0;
  std::uint64_t moves = 0;
  std::uint64_t steps = 0;
  std::uint64_t depth = 0;

  // Rounds.
  std::uint64_t pass_began = 0;
  std::uint64_t last_new_cell = 0;
  std::uint64_t last_new_place = 0;
  std::uint64_t last_best_score = 0;
  std::uint64_t dry_passes = 0;
};

}  // namespace lockstep::seek
