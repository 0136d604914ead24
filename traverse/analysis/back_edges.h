#pragma once

#include <compare>
#include <cstdint>
#include <cstring>

#include "traverse/cluster/shard_exchange.h"
#include "traverse/store/shard_arrays.h"

namespace lockstep {

/// Mailed to the shard of its target.
struct BackEdge {
  std::uint32_t target;
  std::uint32_t source;
  std::uint32_t source_shard;
};

/// A message that a state has gained some bits of fate.
struct FateNews {
  static constexpr std::size_t kSize = 5;

  static void post(Spool& outbox, unsigned shard, std::uint32_t position, std::uint8_t bits) {
    std::uint8_t* const message = outbox.append(shard);
    std::memcpy(message, &position, sizeof position);
    message[sizeof position] = bits;
  }
  static FateNews at(Messages messages, std::size_t index) {
    FateNews news{0, messages.data[index * kSize + 4]};
    std::memcpy(&news.position, messages.data + index * kSize, sizeof news.position);
    return news;
  }

  std::uint32_t position;
  std::uint8_t bits;
};

/// Collective. Spreads fate::kEnds from the target of each edge to its source until nothing
/// changes. `news` is empty mail for FateNews; `edges` is cleared.
absl::Status spread_fates(Crew& crew, Mail& edges, Mail& news, ShardArrays& fates);

}  // namespace lockstep
