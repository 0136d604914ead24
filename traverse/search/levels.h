#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "traverse/store/byte_log.h"
#include "traverse/store/record_layout.h"

namespace lockstep {

using ShardSizes = std::array<std::uint32_t, kShards>;

/// Where each finished level lies in this rank's shards. A shard holds its states level by level.
/// The table is kept in pages, which go to disk beyond `memory_bytes`.
class Levels {
 public:
  Levels(Disk& disk, std::size_t memory_bytes) : log_(disk, memory_bytes) {}

  [[nodiscard]] std::size_t count() const { return open_.first + open_.starts.size() - 1; }
  absl::Status load(std::size_t depth);
  /// One slice for each shard that has states at this depth, in shard order. It must be the level
  /// that was last loaded or pushed.
  [[nodiscard]] std::span<const Slice> at(std::size_t depth) const;
  /// The states of all finished levels.
  [[nodiscard]] const ShardSizes& sizes() const { return sizes_; }

  /// Makes a level of what the shards have gained.
  absl::Status push(const ShardSizes& sizes);
  /// Undoes the last push.
  void pop();

 private:
  struct Page {
    [[nodiscard]] bool has(std::size_t depth) const {
      return depth >= first && depth + 1 < first + starts.size();
    }
    void fields(auto& archive) { archive(first, starts, slices); }

    std::size_t first = 0;
    std::vector<std::uint32_t> starts = {0};
    std::vector<Slice> slices;
  };
  struct Place {
    std::size_t first;
    std::uint64_t offset;
    std::size_t size;
  };

  ByteLog log_;
  std::vector<Place> places_;
  Page open_;
  Page loaded_;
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
