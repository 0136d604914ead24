#include "oracle/memory/memory.h"

#include <algorithm>
#include <bit>

#include "base/cat.h"
#include "oracle/memory/address.h"

namespace lockstep {

absl::Status no_memory_at(std::uint64_t address) {
  return runtime_failure(cat("there is no memory at ", address_text(address)));
}

absl::Status BatchedMemory::read(std::uint64_t address, std::span<std::uint8_t> bytes) {
  while (!bytes.empty()) {
    const std::size_t offset = address & (block_size_ - 1);
    auto*& recent = recent_[(address >> std::countr_zero(block_size_)) % kRecentBlocks];
    if (recent == nullptr || recent->first != address - offset)
      recent = &*blocks_.try_emplace(address - offset).first;
    Cached& block = recent->second;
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
  if (std::erase_if(blocks_, [](const auto& entry) { return !entry.second.used; }) > 0)
    std::ranges::fill(recent_, nullptr);
  for (auto& [address, block] : blocks_) block.used = block.fresh = false;
}

absl::Status BatchedMemory::refresh() {
  std::vector<Block> stale;
  std::vector<Cached*> owners;
  stale.reserve(blocks_.size());
  owners.reserve(blocks_.size());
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
