#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/caveat.h"
#include "base/exit_code.h"
#include "oracle/protocol.h"

namespace lockstep {

class CommandPath;

/// Commands that show a finding when played from the scenario's reset.
struct Witness {
  std::string name;
  std::vector<Command> commands;               ///< Empty without TraversalOptions::lists_commands.
  std::string path;                            ///< Its trace, if one was written.
  std::shared_ptr<const CommandPath> compact;  ///< The same commands, for Lockstep's own use.
};

/// A content id that was reached, or an invariant that was broken, and how soon.
struct Landmark {
  std::string name;
  std::uint64_t depth = 0;
};

/// The transitions by one command from a state that can win into a softlock.
struct Crossing {
  Command command;
  std::uint64_t transitions = 0;
  std::uint64_t into_stuck = 0;
  std::uint64_t depth = 0;  ///< Of the nearest, the command included.

  /// The name of its witness, and of the finding.
  [[nodiscard]] std::string name() const;
};

/// The state from which a stage was searched.
struct StageEntry {
  std::uint64_t commands = 0;  ///< From the reset.
  std::string state_hash;
};

/// What a traversal found in one scenario or stage; docs/traversal.md defines the counts. Nothing
/// here depends on time, threads, ranks or memory, unless a limit of time cut the search.
struct TraversalReport {
  /// The findings by name, each with the number that measures it.
  [[nodiscard]] std::map<std::string, std::uint64_t> findings() const;
  /// Findings that a baseline accepts do not count.
  [[nodiscard]] ExitCode exit_code() const;
  [[nodiscard]] const Witness* witness(const std::string& name) const;

  std::string scenario;
  std::uint64_t seed = 0;
  std::optional<std::string> stage;
  std::optional<StageEntry> entry;
  std::string key;                          ///< "state", "state_hash", "coarse" or "seek".
  std::optional<std::uint64_t> refinement;  ///< The last that a coarse search tried.

  bool complete = false;
  std::optional<std::string> incomplete_because;
  bool met_coarse_goals = false;  ///< A coarse search or a seek has a witness for every goal.

  std::uint64_t states = 0;
  std::uint64_t transitions = 0;
  std::uint64_t depth = 0;
  std::vector<std::uint64_t> states_by_depth;
  bool has_goal = false;
  std::uint64_t wins = 0;
  std::optional<std::uint64_t> shortest_win;

  std::optional<std::uint64_t> softlocks;
  std::optional<std::uint64_t> stuck;
  /// In a search that was cut short: the states in closed traps.
  std::optional<std::uint64_t> proved_softlocks;
  std::vector<Crossing> crossings;  ///< Nearest first.

  std::vector<Landmark> reached;
  std::optional<std::vector<std::string>> unreached;
  std::vector<std::string> not_seen;    ///< Like `unreached`, but with no proof.
  std::vector<std::string> objectives;  ///< The content ids that are objectives.
  std::vector<Landmark> broken;

  /// None is empty: what holds at the reset needs no witness.
  std::vector<Witness> witnesses;
  std::vector<std::string> notes;
  std::vector<std::string> accepted;  ///< The findings that the baseline lists.
  std::vector<Caveat> caveats;  ///< All that was skipped, assumed or cut short, the notes included.
  std::string guided_by;        ///< The values that a seek went by, as options.
};

/// For work that cut::kMaxTime or cut::kInterrupted ended, such as "writing witnesses".
[[nodiscard]] Caveat cut_short(std::string_view reason, std::string_view work);

}  // namespace lockstep
