#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "base/os/storage/data_file.h"
#include "traverse/store/record_layout.h"

namespace lockstep {

/// One file of records for each shard. They serve both a search from disk and its checkpoints.
/// Threads may use different shards at once.
class StateFiles {
 public:
  /// With no folder they are scratch files.
  StateFiles(Disk& disk, std::string folder, std::size_t record_size)
      : disk_(disk), folder_(std::move(folder)), record_size_(record_size) {}

  [[nodiscard]] std::string path_of(unsigned shard) const;
  /// The shard's file, opened on first use.
  absl::StatusOr<DataFile*> file(unsigned shard);

  absl::Status write(const Slice& slice, const std::uint8_t* records);
  /// The shard's file must have been used before.
  absl::Status read(const Slice& slice, std::uint8_t* records) const;

 private:
  Disk& disk_;
  std::string folder_;
  std::size_t record_size_;
  std::array<DataFile, kShards> files_;
};

}  // namespace lockstep
