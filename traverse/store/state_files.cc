#include "traverse/store/state_files.h"

#include "base/cat.h"

namespace lockstep {

std::string StateFiles::path_of(unsigned shard) const {
  return folder_.empty() ? "" : cat(folder_, "/states-", absl::Dec(shard, absl::kZeroPad3));
}

absl::StatusOr<DataFile*> StateFiles::file(unsigned shard) {
  if (!files_[shard].is_open()) LOCKSTEP_TRY(files_[shard].open(disk_, path_of(shard)));
  return &files_[shard];
}

absl::Status StateFiles::write(const Slice& slice, const std::uint8_t* records) {
  if (slice.count == 0) return absl::OkStatus();
  LOCKSTEP_ASSIGN(DataFile* const target, file(slice.shard));
  return target->write(slice.begin * record_size_, as_text(records, slice.count * record_size_));
}

absl::Status StateFiles::read(const Slice& slice, std::uint8_t* records) const {
  return files_[slice.shard].read(slice.begin * record_size_, records, slice.count * record_size_);
}

}  // namespace lockstep
