#include "traverse/search/checkpoint_files.h"

#include <xxhash.h>

#include <algorithm>
#include <memory>

#include "base/cat.h"
#include "base/little_endian.h"

namespace lockstep {

struct CheckpointFiles::RunningChecksum {
  RunningChecksum() { XXH3_64bits_reset(state.get()); }

  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state{XXH3_createState(),
                                                                 XXH3_freeState};
  std::uint64_t size = 0;
};

CheckpointFiles::CheckpointFiles(Disk& disk, StateFiles& states, std::string folder)
    : disk_(disk), states_(states), folder_(std::move(folder)) {}

CheckpointFiles::~CheckpointFiles() = default;

std::string CheckpointFiles::path_of(std::uint32_t number) const {
  if (number < kShards) return states_.path_of(number);
  return folder_ + (number == CheckpointManifest::kJournal ? "/journal" : "/levels");
}

absl::StatusOr<DataFile*> CheckpointFiles::file(std::uint32_t number) {
  if (number < kShards) return states_.file(number);
  DataFile& data = number == CheckpointManifest::kJournal ? journal_ : levels_;
  if (!data.is_open()) LOCKSTEP_TRY(data.open(disk_, path_of(number)));
  return &data;
}

void CheckpointFiles::rewind() {
  checksums_.clear();
  checksums_.resize(CheckpointManifest::kFiles);
}

absl::Status CheckpointFiles::check(std::uint32_t number, const FilePrefix& expected) {
  LOCKSTEP_ASSIGN(const DataFile* const data, file(number));
  LOCKSTEP_ASSIGN(const FilePrefix found,
                  check_up_to(number, std::min(expected.size, data->size())));
  if (found == expected) return absl::OkStatus();
  return absl::DataLossError(
      cat(path_of(number), found.size < expected.size ? " is cut off" : " is damaged"));
}

absl::StatusOr<FilePrefix> CheckpointFiles::check_up_to(std::uint32_t number, std::uint64_t size) {
  LOCKSTEP_ASSIGN(const DataFile* const data, file(number));
  RunningChecksum& checksum = checksums_[number];
  for (std::string buffer; checksum.size < size; checksum.size += buffer.size()) {
    buffer.resize(std::min<std::uint64_t>(size - checksum.size, 1 << 17));
    LOCKSTEP_TRY(data->read(checksum.size, buffer.data(), buffer.size()));
    XXH3_64bits_update(checksum.state.get(), buffer.data(), buffer.size());
  }
  return FilePrefix{checksum.size, XXH3_64bits_digest(checksum.state.get())};
}

std::uint64_t CheckpointFiles::checked_bytes(std::uint32_t number) const {
  return checksums_[number].size;
}

absl::Status CheckpointFiles::read_entries(
    std::uint32_t number, const std::function<absl::Status(std::string_view)>& take) {
  const std::uint64_t end = entry_bytes_[number] = checked_bytes(number);
  std::string entry;
  for (std::uint64_t at = 0, size = 0; at < end; at += sizeof size + entry.size()) {
    LOCKSTEP_ASSIGN(const DataFile* const data, file(number));
    LOCKSTEP_TRY(data->read(at, &size, sizeof size));
    entry.resize(std::min(little_endian<std::uint64_t>(size), end - at));
    LOCKSTEP_TRY(data->read(at + sizeof size, entry.data(), entry.size()));
    LOCKSTEP_TRY(take(entry));
  }
  return absl::OkStatus();
}

absl::Status CheckpointFiles::append_entry(std::uint32_t number, std::string_view bytes) {
  if (bytes.empty()) return absl::OkStatus();
  const std::uint64_t size = little_endian<std::uint64_t>(bytes.size());
  std::uint64_t& end = entry_bytes_[number];
  LOCKSTEP_ASSIGN(DataFile* const data, file(number));
  LOCKSTEP_TRY(data->write(end, {reinterpret_cast<const char*>(&size), sizeof size}));
  LOCKSTEP_TRY(data->write(end + sizeof size, bytes));
  end += sizeof size + bytes.size();
  return absl::OkStatus();
}

}  // namespace lockstep
