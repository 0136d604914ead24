#include "oracle/memory/memory.h"

#include <algorithm>

#include "base/cat.h"
#include "oracle/memory/address.h"

namespace lockstep {

absl::Status no_memory_at(std::uint64_t address) {
  return runtime_failure(cat("there is no memory at ", address_text(address)));
}

absl::Status BatchedMemory::read(std::uint64_t address, std::span<std::uint8_t> bytes) {
  const std::uint64_t in_recent = address - recent_address_;
  if (in_recent < recent_.size() && bytes.size() <= recent_.size() - in_recent) {
    std::copy_n(recent_.data() + in_recent, bytes.size(), bytes.data());
    return absl::OkStatus();
  }
  while (!bytes.empty()) {
    const std::size_t offset = address % block_size_;
    Cached& block = blocks_[address - offset];
    block.used = any_used_ = true;
    if (!block.fresh) LOCKSTEP_TRY(refresh());
    if (!block.readable) return no_memory_at(address);
    recent_address_ = address - offset;
    recent_ = block.bytes;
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
  recent_ = {};
  std::erase_if(blocks_, [](const auto& entry) { return !entry.second.used; });
  for (auto& [address, block] : blocks_) block.used = block.fresh = false;
}

absl::Status BatchedMemory::refresh() {
  std::vector<Block> stale;
  std::vector<Cached*> owners;
  for (auto& [address, block] : blocks_) {
    if (block.fresh) continue;
    block.bytes.resize(block_size_);
    stale.push_back({address, block.bytes});
    owners.push_back(&block);
  }
  LOCKSTEP_TRY(fetch(stale));
  for (std::size_t at = 0; at < stale.size(); ++at) {
    owners[at]->fresh = true;
    owners[at]->readable = stale[at].readable;
  }
  return absl::OkStatus();
}

}  // namespace lockstep
