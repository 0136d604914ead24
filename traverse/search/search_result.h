#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/caveat.h"
#include "traverse/space/space.h"

namespace lockstep {

/// The nearest state of some kind. Ties go to the lowest record, whoever saw which first.
struct NearestState {
  static constexpr std::uint64_t kNever = UINT64_MAX;

  [[nodiscard]] bool seen() const { return depth != kNever; }
  void offer(std::uint64_t at_depth, std::string_view candidate) {
    if (at_depth > depth || (at_depth == depth && candidate >= record)) return;
    depth = at_depth;
    record = candidate;
  }
  void merge(const NearestState& other) { offer(other.depth, other.record); }
  void fields(auto& archive) { archive(depth, record, path); }

  std::uint64_t depth = kNever;
  std::string record;
  std::optional<CommandPath> path;  ///< From the entry, once it has been traced.
};

/// Stands for a win among the marks.
inline constexpr std::uint32_t kWinMark = UINT32_MAX;

/// The transitions, by one command, from a state that can win to one that cannot.
struct CrossingTally {
  std::uint64_t transitions = 0;
  std::uint64_t into_stuck = 0;
  NearestState source;

  void merge(const CrossingTally& other) {
    transitions += other.transitions;
    into_stuck += other.into_stuck;
    source.merge(other.source);
  }
  void fields(auto& archive) { archive(transitions, into_stuck, source); }
};

/// The running states that are proved unable to win.
struct Traps {
  std::uint64_t softlocks = 0;
  std::uint64_t stuck = 0;
  NearestState nearest_softlock;
  NearestState nearest_stuck;
  std::map<std::string, CrossingTally> crossings;  ///< By the encoded Command.

  void merge(const Traps& other) {
    softlocks += other.softlocks;
    stuck += other.stuck;
    nearest_softlock.merge(other.nearest_softlock);
    nearest_stuck.merge(other.nearest_stuck);
    for (const auto& [command, tally] : other.crossings) crossings[command].merge(tally);
  }
  void fields(auto& archive) {
    archive(softlocks, stuck, nearest_softlock, nearest_stuck, crossings);
  }
};

/// What one search has established, in whole levels.
struct SearchResult {
  std::vector<std::uint64_t> states_by_depth;
  std::vector<std::uint64_t> wins_by_depth;
  std::uint64_t transitions = 0;
  std::map<std::uint32_t, NearestState> first;  ///< By mark.
  bool saw_loss = false;
  bool exhausted = false;  ///< Every running state has been expanded.
  bool finished = false;   ///< Running it again would add nothing.
  std::string cut;         ///< Why it ended early, if it did.
  std::optional<Traps> traps;
  std::optional<HiddenState> hidden_state;
  // A checkpoint of format 1 has neither of these, so they are not among the fields.
  std::vector<std::string> unused_commands;  ///< Sorted; known once it is exhausted.
  std::vector<Caveat> caveats;               ///< Those that hold for a resumed search too.

  void fields(auto& archive) {
    archive(states_by_depth, wins_by_depth, transitions, first, saw_loss, exhausted, finished,
            traps, hidden_state);
  }
};

}  // namespace lockstep
