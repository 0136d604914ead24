#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/os/storage/mapping.h"
#include "traverse/search/context.h"
#include "traverse/store/record_layout.h"

namespace lockstep {

/// Zeroed bytes for each shard. If they exceed `memory_bytes` they live in a scratch file, of
/// which each worker keeps only the shard that it last asked for resident.
class ShardArrays {
 public:
  absl::Status allocate(SearchContext& context, const std::array<std::uint32_t, kShards>& sizes,
                        std::size_t memory_bytes);

  std::uint8_t* use(unsigned worker, unsigned shard);

 private:
  struct alignas(64) Part {
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  std::array<std::size_t, kShards + 1> starts_{};
  DataFile file_;
  Mapping bytes_;
  std::vector<Part> in_use_;
};

}  // namespace lockstep
