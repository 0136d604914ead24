#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "traverse/store/record_layout.h"

namespace lockstep {

using ShardSizes = std::array<std::uint32_t, kShards>;

/// Where each finished level lies in this rank's shards. A shard holds its states level by level.
class Levels {
 public:
  [[nodiscard]] std::size_t count() const { return starts_.size() - 1; }
  /// One slice for each shard that has states at this depth, in shard order.
  [[nodiscard]] std::span<const Slice> at(std::size_t depth) const {
    return std::span(slices_).subspan(starts_[depth], starts_[depth + 1] - starts_[depth]);
  }
  /// The states of all finished levels.
  [[nodiscard]] const ShardSizes& sizes() const { return sizes_; }

  /// Makes a level of what the shards have gained.
  void push(const ShardSizes& sizes) {
    for (unsigned shard = 0; shard < kShards; ++shard) {
      const std::uint32_t gained = sizes[shard] - sizes_[shard];
      if (gained > 0) slices_.push_back({shard, sizes_[shard], gained});
    }
    sizes_ = sizes;
    starts_.push_back(slices_.size());
  }

  void pop() {
    for (const Slice& slice : at(count() - 1)) sizes_[slice.shard] = slice.begin;
    starts_.pop_back();
    slices_.resize(starts_.back());
  }

 private:
  std::vector<Slice> slices_;
  std::vector<std::size_t> starts_ = {0};
  ShardSizes sizes_{};
};

/// For a walk from the deepest level up: where the level below the current one lies in each shard.
/// No successor of the current level lies past `end`.
struct LevelBelow {
  explicit LevelBelow(const Levels& levels) : begin(levels.sizes()), end(levels.sizes()) {}

  void rise_above(std::span<const Slice> level) {
    end = begin;
    for (const Slice& slice : level) begin[slice.shard] = slice.begin;
  }

  ShardSizes begin;
  ShardSizes end;
};

}  // namespace lockstep
