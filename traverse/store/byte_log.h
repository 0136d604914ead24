#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/os/storage/data_file.h"
#include "base/os/storage/mapping.h"

namespace lockstep {

/// Bytes that only grow. The first lie in memory, and those beyond its limit in a scratch file.
class ByteLog {
 public:
  ByteLog(Disk& disk, std::size_t memory_bytes) : disk_(disk), memory_bytes_(memory_bytes) {}

  [[nodiscard]] std::uint64_t size() const { return in_memory_ + file_.size(); }
  absl::Status append(std::string_view bytes);
  /// Followed by kRecordPadding, and valid until `room` is used again. Many threads may read.
  absl::StatusOr<const std::uint8_t*> read(std::uint64_t offset, std::size_t size,
                                           std::vector<std::uint8_t>& room) const;

 private:
  Disk& disk_;
  std::size_t memory_bytes_;
  std::size_t in_memory_ = 0;
  Mapping memory_;
  DataFile file_;
};

}  // namespace lockstep
