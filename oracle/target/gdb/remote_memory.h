#pragma once

#include <cstdint>
#include <span>

#include "oracle/memory/memory.h"
#include "oracle/target/gdb/remote_target.h"

namespace lockstep::gdb {

/// The target's memory, with one request for each access: for input, and for single values.
/// A write goes out with the next request, which reports its failure.
class RemoteMemory final : public Memory {
 public:
  explicit RemoteMemory(RemoteTarget& target) : target_(target) {}

  absl::Status read(std::uint64_t address, std::span<std::uint8_t> bytes) override;
  absl::Status write(std::uint64_t address, std::span<const std::uint8_t> bytes) override;
  [[nodiscard]] std::uint64_t symbol_base() const override { return symbol_base_; }
  void set_symbol_base(std::uint64_t base) { symbol_base_ = base; }

  /// Reads the blocks in few requests, all sent before the first reply is awaited.
  absl::Status fetch(std::span<BatchedMemory::Block> blocks);

 private:
  absl::StatusOr<bool> try_read(std::uint64_t address, std::span<std::uint8_t> bytes);

  RemoteTarget& target_;
  std::uint64_t symbol_base_ = 0;
};

/// The same memory in batches: for snapshots.
class SnapshotMemory final : public BatchedMemory {
 public:
  SnapshotMemory(RemoteMemory& memory, std::size_t block_size)
      : BatchedMemory(block_size), memory_(memory) {}

  absl::Status write(std::uint64_t address, std::span<const std::uint8_t> bytes) override {
    forget();
    return memory_.write(address, bytes);
  }
  [[nodiscard]] std::uint64_t symbol_base() const override { return memory_.symbol_base(); }

 private:
  absl::Status fetch(std::span<Block> blocks) override { return memory_.fetch(blocks); }

  RemoteMemory& memory_;
};

}  // namespace lockstep::gdb
