#pragma once

#include <cstdint>
#include <span>

#include "oracle/memory/memory.h"
#include "oracle/target/gdb/remote_target.h"

namespace lockstep::gdb {

/// The target's memory. A write goes out with the next request, which reports its failure.
class RemoteMemory {
 public:
  explicit RemoteMemory(RemoteTarget& target) : target_(target) {}

  absl::Status read(std::uint64_t address, std::span<std::uint8_t> bytes);
  absl::Status write(std::uint64_t address, std::span<const std::uint8_t> bytes);
  /// Reads the blocks in few requests, all sent before the first reply is awaited.
  absl::Status fetch(std::span<BatchedMemory::Block> blocks);

 private:
  absl::StatusOr<bool> try_read(std::uint64_t address, std::span<std::uint8_t> bytes);

  RemoteTarget& target_;
};

}  // namespace lockstep::gdb
