#include "traverse/store/shard_arrays.h"

namespace lockstep {

absl::Status ShardArrays::allocate(SearchContext& context,
                                   const std::array<std::uint32_t, kShards>& sizes,
                                   std::size_t memory_bytes) {
  for (unsigned shard = 0; shard < kShards; ++shard) {
    starts_[shard + 1] = starts_[shard] + (sizes[shard] + std::size_t{63}) / 64 * 64;
  }
  if (starts_.back() <= memory_bytes) return bytes_.grow(starts_.back());
  in_use_.resize(context.pool.workers());
  LOCKSTEP_TRY(file_.open(context.disk));
  LOCKSTEP_TRY(file_.allocate(starts_.back()));
  return bytes_.map(file_);
}

std::uint8_t* ShardArrays::use(unsigned worker, unsigned shard) {
  const std::size_t offset = starts_[shard];
  if (file_.is_open() && (in_use_[worker].offset != offset || in_use_[worker].size == 0)) {
    if (in_use_[worker].size > 0) bytes_.evict(in_use_[worker].offset, in_use_[worker].size);
    in_use_[worker] = {offset, starts_[shard + 1] - offset};
  }
  return bytes_.data() + offset;
}

}  // namespace lockstep
