#include "oracle/memory/memory.h"

#include <algorithm>

#include "base/cat.h"
#include "oracle/memory/address.h"

namespace lockstep {

absl::Status no_memory_at(std::uint64_t address) {
  return runtime_failure(cat("there is no memory at ", address_text(address)));
}

absl::Status BatchedMemory::read(std::uint64_t address, std::span<std::uint8_t> bytes) {
  while (!bytes.empty()) {
    const std::size_t offset = address % block_size_;
    Cached& block = blocks_[address - offset];
    block.used = any_used_ = true;
    if (!block.fresh) LOCKSTEP_TRY(refresh());
    if (!block.readable) return no_memory_at(address);
    const std::size_t size = std::min(bytes.size(), block_size_ - offset);
    std::copy_n(block.bytes.data() + offset, size, bytes.data());
    bytes = bytes.subspan(size);
    address += size;
  }
  return absl::OkStatus();
}

void BatchedMemory::forget() {
  if (!any_used_) return;
  any_used_ = false;
  std::erase_if(blocks_, [](const auto& entry) { return !entry.second.used; });
  for (auto& [address, block] : blocks_) block.used = block.fresh = false;
}

absl::Status BatchedMemory::refresh() {
  std::vector<Block> stale;
  for (auto& [address, block] : blocks_) {
    if (block.fresh) continue;
    block.bytes.resize(block_size_);
    stale.push_back({address, block.bytes});
  }
  std::sort(stale.begin(), stale.end(),
            [](const Block& a, const Block& b) { return a.address < b.address; });
  LOCKSTEP_TRY(fetch(stale));
  for (const Block& fetched : stale) {
    Cached& block = blocks_[fetched.address];
    block.fresh = true;
    block.readable = fetched.readable;
  }
  return absl::OkStatus();
}

}  // namespace lockstep
