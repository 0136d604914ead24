#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <span>

#include "traverse/seek/archive.h"
#include "traverse/seek/player.h"

namespace lockstep::seek {

/// The saves of some nodes. They only spare replays, so no result depends on which are kept.
class SaveCache {
 public:
  SaveCache(std::span<const std::unique_ptr<Player>> players, std::size_t most_bytes)
      : players_(players), most_bytes_(most_bytes) {}

  /// Takes the player to the node. Returns whether it had to replay. Many threads may call it.
  absl::StatusOr<bool> go_to(const Archive& archive, std::uint32_t node, Player& player) const;
  /// Of the older saves it keeps only those that have been played on from.
  void add(const Archive& archive, std::uint32_t node, Mark mark);
  void drop(const Mark& mark);
  void clear();

 private:
  void evict(std::uint32_t node);

  std::span<const std::unique_ptr<Player>> players_;
  std::size_t most_bytes_;
  std::size_t bytes_ = 0;
  absl::flat_hash_map<std::uint32_t, Mark> marks_;
  std::deque<std::uint32_t> recent_;
  std::deque<std::uint32_t> older_;
};

}  // namespace lockstep::seek
