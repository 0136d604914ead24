#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "traverse/search/checkpoint_manifest.h"
#include "traverse/store/state_files.h"

namespace lockstep {

/// The files that a checkpoint vouches for, by the manifest's numbers. They only ever grow.
/// Threads may use different files at once.
class CheckpointFiles {
 public:
  CheckpointFiles(Disk& disk, StateFiles& states, std::string folder);
  ~CheckpointFiles();

  [[nodiscard]] std::string path_of(std::uint32_t number) const;
  absl::StatusOr<DataFile*> file(std::uint32_t number);

  /// Forgets all that has been checked.
  void rewind();
  /// Data loss unless the file starts as expected.
  absl::Status check(std::uint32_t number, const FilePrefix& expected);
  /// Reads the file back as far as `size`, from where it was last checked.
  absl::StatusOr<FilePrefix> check_up_to(std::uint32_t number, std::uint64_t size);
  [[nodiscard]] std::uint64_t checked_bytes(std::uint32_t number) const;

  /// Some files are a row of entries: an 8-byte size and that many bytes. This reads those that
  /// were checked, and new ones then follow them.
  absl::Status read_entries(std::uint32_t number,
                            const std::function<absl::Status(std::string_view)>& take);
  absl::Status append_entry(std::uint32_t number, std::string_view bytes);
  [[nodiscard]] std::uint64_t entry_bytes(std::uint32_t number) const {
    return entry_bytes_[number];
  }

 private:
  struct RunningChecksum;

  Disk& disk_;
  StateFiles& states_;
  std::string folder_;
  DataFile journal_;
  DataFile levels_;
  std::array<std::uint64_t, CheckpointManifest::kFiles> entry_bytes_{};
  std::vector<RunningChecksum> checksums_;
};

}  // namespace lockstep
