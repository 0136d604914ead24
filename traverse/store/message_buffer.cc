#include "traverse/store/message_buffer.h"

#include <algorithm>
#include <string>

namespace lockstep {
namespace {

// Not a power of two, or the blocks' ends would compete for the same cache lines.
constexpr std::size_t kSpoolBlockBytes = 4272;
constexpr std::size_t kSpoolTransferBytes = std::size_t{64} << 10;

}  // namespace

absl::StatusOr<std::unique_ptr<MessageBuffer>> MessageBuffer::create(std::size_t message_size,
                                                                     std::size_t memory_bytes,
                                                                     Disk& disk) {
  std::unique_ptr<MessageBuffer> buffer(new MessageBuffer());
  const std::size_t wanted = std::min(kSpoolBlockBytes, memory_bytes / (8 * kShards));
  buffer->disk_ = &disk;
  buffer->message_size_ = message_size;
  buffer->block_bytes_ = std::max<std::size_t>(1, wanted / message_size) * message_size;
  const std::size_t stride = buffer->block_bytes_ + kRecordPadding;
  buffer->max_blocks_ = std::max(std::clamp<std::size_t>(kSpoolTransferBytes / stride, 1, kShards),
                                 memory_bytes / stride);
  LOCKSTEP_TRY(buffer->arena_.grow(buffer->max_blocks_ * stride));
  return buffer;
}

std::uint64_t MessageBuffer::count(unsigned shard) const {
  const Cursor& cursor = cursors_[shard];
  std::uint64_t bytes =
      blocks_[shard].size() * block_bytes_ - static_cast<std::size_t>(cursor.end - cursor.at);
  for (const Spill& spill : spills_) bytes += spill[shard + 1] - spill[shard];
  return bytes == 0 ? 0 : bytes / message_size_;
}

void MessageBuffer::clear() {
  if (!empty()) forget_blocks();
  spills_.clear();
  status_.Update(file_.truncate(0));
}

absl::StatusOr<Messages> MessageBuffer::read(unsigned shard, Place& place,
                                             std::vector<std::uint8_t>& room) const {
  for (; place.spill < spills_.size(); ++place.spill, place.offset = 0) {
    const std::uint64_t from = spills_[place.spill][shard] + place.offset;
    const std::size_t count = std::min((spills_[place.spill][shard + 1] - from) / message_size_,
                                       kSpoolTransferBytes / message_size_ + 1);
    if (count == 0) continue;
    room.resize(kSpoolTransferBytes + message_size_ + kRecordPadding);
    LOCKSTEP_TRY(file_.read(from, room.data(), count * message_size_));
    place.offset += count * message_size_;
    return Messages{room.data(), count};
  }
  if (place.block == blocks_[shard].size()) return Messages{};
  const std::size_t block = place.block++;
  return Messages{blocks_[shard][block], bytes_in(shard, block) / message_size_};
}

void MessageBuffer::open_block(unsigned shard) {
  if (used_blocks_ == max_blocks_) {
    if (status_.ok()) status_ = spill();
    forget_blocks();
  }
  std::uint8_t* const block = arena_.data() + used_blocks_++ * (block_bytes_ + kRecordPadding);
  blocks_[shard].push_back(block);
  cursors_[shard] = {block, block + block_bytes_};
}

absl::Status MessageBuffer::spill() {
  if (!file_.is_open()) LOCKSTEP_TRY(file_.open(*disk_));
  Spill starts{};
  std::string pending;
  for (unsigned shard = 0; shard < kShards; ++shard) {
    starts[shard] = file_.size() + pending.size();
    for (std::size_t block = 0; block < blocks_[shard].size(); ++block) {
      pending += as_text(blocks_[shard][block], bytes_in(shard, block));
      if (pending.size() < kSpoolTransferBytes) continue;
      LOCKSTEP_TRY(file_.write(file_.size(), pending));
      pending.clear();
    }
  }
  LOCKSTEP_TRY(file_.write(file_.size(), pending));
  starts[kShards] = file_.size();
  spills_.push_back(starts);
  return absl::OkStatus();
}

void MessageBuffer::forget_blocks() {
  cursors_.fill({});
  for (auto& blocks : blocks_) blocks.clear();
  used_blocks_ = 0;
}

std::size_t MessageBuffer::bytes_in(unsigned shard, std::size_t block) const {
  if (block + 1 < blocks_[shard].size()) return block_bytes_;
  return static_cast<std::size_t>(cursors_[shard].at - blocks_[shard].back());
}

}  // namespace lockstep
