#include "traverse/store/byte_log.h"

#include <algorithm>

#include "traverse/store/record_layout.h"

namespace lockstep {

absl::Status ByteLog::append(std::string_view bytes) {
  if (!file_.is_open() && in_memory_ + bytes.size() <= memory_bytes_) {
    LOCKSTEP_TRY(memory_.grow(memory_bytes_ + kRecordPadding, Mapping::Pages::small));
    std::memcpy(memory_.data() + in_memory_, bytes.data(), bytes.size());
    in_memory_ += bytes.size();
    return absl::OkStatus();
  }
  if (!file_.is_open()) LOCKSTEP_TRY(file_.open(disk_));
  return file_.write(file_.size(), bytes);
}

absl::StatusOr<const std::uint8_t*> ByteLog::read(std::uint64_t offset, std::size_t size,
                                                  std::vector<std::uint8_t>& room) const {
  if (offset < in_memory_ && offset + size <= in_memory_) return memory_.data() + offset;
  room.resize(std::max(room.size(), size + kRecordPadding));
  const std::size_t head = offset < in_memory_ ? in_memory_ - offset : 0;
  if (head > 0) std::memcpy(room.data(), memory_.data() + offset, head);
  LOCKSTEP_TRY(file_.read(offset + head - in_memory_, room.data() + head, size - head));
  return room.data();
}

}  // namespace lockstep
