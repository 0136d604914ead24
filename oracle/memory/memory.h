#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "base/status.h"

namespace lockstep {

/// The address space of a stopped original. An address that it does not have is a runtime failure.
class Memory {
 public:
  virtual ~Memory() = default;

  virtual absl::Status read(std::uint64_t address, std::span<std::uint8_t> bytes) = 0;
  virtual absl::Status write(std::uint64_t address, std::span<const std::uint8_t> bytes) = 0;
  /// Where the program was loaded. It is added to each symbol that MapContext::symbol gives.
  [[nodiscard]] virtual std::uint64_t symbol_base() const { return 0; }
};

/// The error for an address that a Memory does not have.
[[nodiscard]] absl::Status no_memory_at(std::uint64_t address);

/// Memory behind a slow link. It reads aligned blocks and keeps them until forget(). The first miss
/// after that fetches, in one batch, every block that was used the time before, so a snapshot costs
/// one round trip even if it follows pointers.
class BatchedMemory : public Memory {
 public:
  struct Block {
    std::uint64_t address = 0;
    std::span<std::uint8_t> bytes;
    bool readable = false;
  };

  /// `block_size` is a power of two, and no more than the target's page size.
  explicit BatchedMemory(std::size_t block_size) : block_size_(block_size) {}

  absl::Status read(std::uint64_t address, std::span<std::uint8_t> bytes) final;
  /// Call it whenever the target has run or has been written to.
  void forget();

 protected:
  /// Fills each block that the target can read, and marks it readable. The blocks are in rising
  /// order. Only a broken link is an error.
  virtual absl::Status fetch(std::span<Block> blocks) = 0;

 private:
  struct Cached {
    std::vector<std::uint8_t> bytes;
    bool fresh = false;
    bool readable = false;
    bool used = false;
  };

  absl::Status refresh();

  std::size_t block_size_;
  std::unordered_map<std::uint64_t, Cached> blocks_;
  bool any_used_ = false;
};

}  // namespace lockstep
