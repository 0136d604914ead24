#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/os/storage/data_file.h"
#include "base/os/storage/mapping.h"
#include "traverse/store/record_layout.h"

namespace lockstep {

/// Neighbouring messages of one size, followed by padding.
struct Messages {
  const std::uint8_t* data = nullptr;
  std::size_t count = 0;
};

/// One thread's unordered bag of fixed-size messages for each shard, in bounded memory. When that
/// is full it is written to a scratch file in one sweep, shard by shard.
class alignas(64) MessageBuffer {
 public:
  static absl::StatusOr<std::unique_ptr<MessageBuffer>> create(std::size_t message_size,
                                                               std::size_t memory_bytes,
                                                               Disk& disk);

  /// Room for one more message, followed by padding. A failure to spill shows in status().
  [[nodiscard]] std::uint8_t* append(unsigned shard) {
    Cursor& cursor = cursors_[shard];
    if (cursor.at == cursor.end) [[unlikely]] {
      open_block(shard);
    }
    std::uint8_t* const room = cursor.at;
    cursor.at += message_size_;
    __builtin_prefetch(room + 64, 1);  // There are too many streams for the processor to follow.
    return room;
  }

  [[nodiscard]] const absl::Status& status() const { return status_; }
  [[nodiscard]] bool empty() const { return used_blocks_ == 0; }
  [[nodiscard]] std::uint64_t count(unsigned shard) const;
  /// Whether it holds about that many bytes, or is not far from spilling.
  [[nodiscard]] bool holds(std::size_t bytes) const {
    return used_blocks_ * block_bytes_ >= bytes || 2 * used_blocks_ >= max_blocks_ ||
           !spills_.empty();
  }
  void clear();

  /// How far a shard has been read.
  struct Place {
    std::size_t spill = 0;
    std::uint64_t offset = 0;
    std::size_t block = 0;
  };
  /// The shard's next messages, valid until `room` is used again; none at the end.
  absl::StatusOr<Messages> read(unsigned shard, Place& place,
                                std::vector<std::uint8_t>& room) const;

 private:
  struct Cursor {
    std::uint8_t* at = nullptr;
    std::uint8_t* end = nullptr;
  };
  using Spill = std::array<std::uint64_t, kShards + 1>;  // Where each shard starts in the file.

  MessageBuffer() = default;
  void open_block(unsigned shard);
  absl::Status spill();
  void forget_blocks();
  [[nodiscard]] std::size_t bytes_in(unsigned shard, std::size_t block) const;

  std::array<Cursor, kShards> cursors_;
  std::size_t message_size_ = 0;
  std::size_t block_bytes_ = 0;
  std::size_t used_blocks_ = 0;

  std::size_t max_blocks_ = 0;
  Mapping arena_;
  std::array<std::vector<const std::uint8_t*>, kShards> blocks_;
  Disk* disk_ = nullptr;
  DataFile file_;
  std::vector<Spill> spills_;
  absl::Status status_;
};

}  // namespace lockstep
