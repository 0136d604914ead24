#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/status.h"

namespace lockstep {

/// The address space of a stopped original. An address that it does not have is a runtime failure.
class Memory {
 public:
  virtual ~Memory() = default;

  virtual absl::Status read(std::uint64_t address, std::span<std::uint8_t> bytes) = 0;
  virtual absl::Status write(std::uint64_t address, std::span<const std::uint8_t> bytes) = 0;

  /// Whether it costs and harms nothing to read some bytes more than are needed.
  [[nodiscard]] virtual bool is_read_in_bulk() const { return false; }

  /// How far a module was moved when it was loaded; nothing while it is not. The program is 0.
  virtual absl::StatusOr<std::optional<std::uint64_t>> module_base(std::uint32_t /*module*/) {
    return 0;
  }
  /// A register, or a name that a hook or a command has set; nothing while it is not set.
  virtual absl::StatusOr<std::optional<std::uint64_t>> variable(const std::string& /*name*/) {
    return std::nullopt;
  }
  /// As JSON, a name for the object of that size at the address, which is the same in every build.
  virtual absl::StatusOr<std::string> name_of(std::uint64_t /*address*/, std::uint64_t /*size*/) {
    return R"("heap")";
  }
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
  /// Small blocks are a sign of devices nearby.
  [[nodiscard]] bool is_read_in_bulk() const final { return block_size_ >= 256; }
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

  static constexpr std::size_t kRecentBlocks = 4096;

  absl::Status refresh();

  std::size_t block_size_;
  std::map<std::uint64_t, Cached> blocks_;
  bool any_used_ = false;
  // A short cut to most of the blocks, by the low bits of their numbers.
  std::vector<std::pair<const std::uint64_t, Cached>*> recent_{kRecentBlocks};
};

}  // namespace lockstep
