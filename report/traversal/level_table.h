#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "traverse/traverse.h"
#include "verify/scenarios/scenario_batch.h"

// The morning's report: one line for each level of a traversal of many.
namespace lockstep {

struct LevelRow {
  enum class Outcome : std::uint8_t { won, not_won, unwinnable, no_goal, failed };

  void fields(auto& archive) {
    archive(level, outcome, detail, states, has_softlocks, softlocks, win_witness, softlock_witness,
            page);
  }

  std::string level;
  Outcome outcome = Outcome::failed;
  std::string detail;  ///< The length of the win, or why there is none.
  std::uint64_t states = 0;
  bool has_softlocks = false;
  std::string softlocks;
  // Paths, where those files were written.
  std::string win_witness;
  std::string softlock_witness;
  std::string page;
};

/// For the process that traversed one scenario: leaves a row for it, or for each stage, in
/// `folder`.
absl::Status leave_level_rows(const std::string& folder, const std::string& scenario,
                              const Traversal& traversal, const std::string& page);
/// All of those. A scenario that left none has failed, or was not started.
[[nodiscard]] std::vector<LevelRow> collect_level_rows(const std::string& folder,
                                                       std::span<const ScenarioResult> results);

/// The table and a line of totals, each ending in a line break.
[[nodiscard]] std::string level_table_text(std::span<const LevelRow> rows);

/// The same as a page, which links to each level's own page and witnesses.
absl::Status write_level_page(const std::string& path, const std::string& runtime,
                              std::span<const LevelRow> rows);

}  // namespace lockstep
