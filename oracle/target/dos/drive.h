#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/status.h"
#include "canonical/sha256.h"

namespace lockstep::dos {

/// The files of the guest's drive C. Each run gets a copy, so that a game's saves and scores reach
/// neither the next run nor the original.
class Drive {
 public:
  /// Takes each file of `folder` that has a name which DOS can spell, and `program`, which is in
  /// it. With no folder, the program goes alone.
  static absl::StatusOr<Drive> read(const std::string& folder, const std::string& program);

  /// The program's path on the drive, in capitals and with slashes.
  [[nodiscard]] const std::string& program() const { return program_; }
  /// Of the names and contents.
  [[nodiscard]] const Digest& hash() const { return hash_; }
  /// Files that are there already stay.
  [[nodiscard]] absl::Status copy_to(const std::string& folder) const;

 private:
  absl::Status add_folder(const std::string& folder, const std::string& name);

  std::map<std::string, std::string> sources_;  // By name on the drive; empty for a folder.
  std::string program_;
  std::uint64_t size_ = 0;
  Digest hash_;
};

/// Whether each part of the path has up to eight characters, and an extension of up to three.
[[nodiscard]] bool is_dos_path(std::string_view path);

}  // namespace lockstep::dos
