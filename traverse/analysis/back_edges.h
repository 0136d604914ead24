#pragma once

#include <cstdint>
#include <cstring>

#include "traverse/analysis/analysis.h"

namespace lockstep {

/// A message that a state has gained some bits of outcome.
struct OutcomeUpdate {
  static constexpr std::size_t kSize = 5;

  static void post(MessageBuffer& outbox, StateNumber state, std::uint8_t bits) {
    std::uint8_t* const message = outbox.append(state.shard);
    std::memcpy(message, &state.position, sizeof state.position);
    message[sizeof state.position] = bits;
  }
  static OutcomeUpdate at(Messages messages, std::size_t index) {
    OutcomeUpdate update{0, messages.data[index * kSize + 4]};
    std::memcpy(&update.position, messages.data + index * kSize, sizeof update.position);
    return update;
  }

  std::uint32_t position;
  std::uint8_t bits;
};

/// Collective. Spreads outcome::kEnds from the target of each edge to its source until nothing
/// changes, and then marks the sources that cross. Each edge is followed at most three times.
absl::Status spread_outcomes(StateGraph& graph, Analysis& analysis,
                             AnalysisCheckpoints& checkpoints);

}  // namespace lockstep
