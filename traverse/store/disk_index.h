#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "base/os/storage/data_file.h"

namespace lockstep {

/// A hash table in a scratch file, from 32 bits of a key's hash to its position somewhere else.
class DiskIndex {
 public:
  static constexpr std::uint32_t kAbsent = UINT32_MAX;

  struct Entry {
    std::uint32_t hash;
    std::uint32_t position;
  };
  using IsKey = std::function<absl::StatusOr<bool>(std::uint32_t position)>;

  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Sorts the entries, so that neighbours share a write.
  absl::Status add(Disk& disk, std::span<Entry> entries);
  /// The position with this hash that `is_key` accepts, or kAbsent. Many threads may look.
  absl::StatusOr<std::uint32_t> find(std::uint32_t hash, const IsKey& is_key) const;

 private:
  class Writer;

  absl::Status grow(Disk& disk, std::uint64_t entries);

  std::unique_ptr<DataFile> file_;
  std::uint64_t size_ = 0;
};

}  // namespace lockstep
