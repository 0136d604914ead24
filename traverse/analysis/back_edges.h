#pragma once

#include <compare>
#include <cstdint>
#include <cstring>

#include "traverse/cluster/shard_exchange.h"
#include "traverse/store/shard_arrays.h"

namespace lockstep {

/// Sent to the shard of its target.
struct BackEdge {
  std::uint32_t target;
  std::uint32_t source;
  std::uint32_t source_shard;
};

/// A message that a state has gained some bits of outcome.
struct OutcomeUpdate {
  static constexpr std::size_t kSize = 5;

  static void post(MessageBuffer& outbox, unsigned shard, std::uint32_t position,
                   std::uint8_t bits) {
    std::uint8_t* const message = outbox.append(shard);
    std::memcpy(message, &position, sizeof position);
    message[sizeof position] = bits;
  }
  static OutcomeUpdate at(Messages messages, std::size_t index) {
    OutcomeUpdate updates{0, messages.data[index * kSize + 4]};
    std::memcpy(&updates.position, messages.data + index * kSize, sizeof updates.position);
    return updates;
  }

  std::uint32_t position;
  std::uint8_t bits;
};

/// Collective. Spreads outcome::kEnds from the target of each edge to its source until nothing
/// changes. `updates` is an empty exchange for OutcomeUpdate; `edges` is cleared.
absl::Status spread_outcomes(SearchContext& context, ShardExchange& edges, ShardExchange& updates,
                             ShardArrays& outcomes);

}  // namespace lockstep
