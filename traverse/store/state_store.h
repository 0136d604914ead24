#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "traverse/cluster/shard_exchange.h"
#include "traverse/search/context.h"
#include "traverse/search/levels.h"
#include "traverse/store/state_codec.h"
#include "traverse/store/state_files.h"

namespace lockstep {

/// This rank's states: the finished levels, and the level being built. No call is collective.
class StateStore {
 public:
  /// Some of a shard's queries, with the position of each one's key. Those given as
  /// StateTable::kAbsent are answered in another call.
  using Located = std::function<void(unsigned worker, unsigned shard, Messages queries,
                                     const std::uint32_t* positions)>;

  /// What a store is made from. It starts with the finished levels, which must be in the files.
  struct Parts {
    SearchContext& context;
    RecordLayout layout;
    const Levels& levels;
    StateFiles& files;
    std::size_t table_bytes;
    StateCodec* codec;  ///< Null if the records are raw.

    [[nodiscard]] StateCodec::Coder* coder(unsigned worker) const {
      return codec != nullptr ? &codec->coder(worker) : nullptr;
    }
  };
  /// It, its `add` and its `shrink` give a resource-exhausted status when the memory plan has no
  /// more room.
  static absl::StatusOr<std::unique_ptr<StateStore>> in_memory(const Parts& parts);
  static absl::StatusOr<std::unique_ptr<StateStore>> on_disk(const Parts& parts);
  virtual ~StateStore() = default;

  /// The bytes of messages that are best handled at once; nothing if it must be a whole level's.
  [[nodiscard]] virtual std::optional<std::size_t> round_bytes() const = 0;
  [[nodiscard]] virtual ShardSizes sizes() const = 0;

  /// Between levels: makes do with less memory from now on.
  virtual absl::Status shrink(std::size_t table_bytes) = 0;

  /// Adds the delivered records whose keys are new to the level being built. A store in memory
  /// tells `placed`, if given, where each is, perhaps more than once.
  virtual absl::Status add(const ShardExchange& records, const Located& placed) = 0;
  /// Finds the key that starts each delivered query. Each must be a successor of the current level.
  virtual absl::Status locate(const ShardExchange& queries, const LevelBelow& below,
                              const Located& take) = 0;
  /// The slice's records, padded, and valid until the store or `room` changes.
  virtual absl::StatusOr<const std::uint8_t*> read(const Slice& slice,
                                                   std::vector<std::uint8_t>& room) const = 0;
  /// Brings the files up to date with the finished levels.
  virtual absl::Status write_out() = 0;
};

/// The error for a state whose successors are not what they were before.
[[nodiscard]] inline absl::Status unsteady_game() {
  return runtime_failure("the game is not deterministic: one state gave different successors");
}

}  // namespace lockstep
