#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "traverse/search/search_result.h"
#include "traverse/store/record_layout.h"

namespace lockstep {

/// The start of a file that only ever grows.
struct FilePrefix {
  std::uint64_t size = 0;
  std::uint64_t checksum = 0;  ///< XXH3, 64 bits.

  bool operator==(const FilePrefix&) const = default;
  void fields(auto& archive) { archive(size, checksum); }
};

/// A checkpoint's own file, which vouches for the others.
struct CheckpointManifest {
  static constexpr std::uint32_t kVersion = 3;
  // The numbers of the files that follow the shards'.
  static constexpr std::uint32_t kJournal = kShards;
  static constexpr std::uint32_t kLevels = kShards + 1;
  static constexpr std::uint32_t kFiles = kShards + 2;

  /// Data loss if it is torn, damaged or inconsistent; bad input if its version is newer.
  static absl::StatusOr<CheckpointManifest> parse(std::string_view bytes);
  [[nodiscard]] std::string bytes() const;

  /// Adds another rank's shards.
  void merge(const CheckpointManifest& other);
  void fields(auto& archive) { archive(settings, record_size, result, levels, files); }

  std::map<std::string, std::string> settings;
  std::uint64_t record_size = 0;
  SearchResult result;
  std::vector<std::vector<Slice>> levels;     ///< From format 3 on, a file holds them.
  std::map<std::uint32_t, FilePrefix> files;  ///< By number.
  bool is_compressed = false;
};

}  // namespace lockstep
