#pragma once

#include <cstdint>
#include <string>

#include <memory>
#include "base/status.h"

struct archive;
struct archive_entry;

namespace lockstep {

/// Reads one archive through libarchive. It never writes to a path that the archive names.
class ArchiveReader {
 public:
  enum class Layers : std::uint8_t { compression, container, both };

  /// `bytes_left` is a budget that readers may share; it must outlive this one.
  ArchiveReader(const std::string& path, Layers layers, std::uint64_t& bytes_left);
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;
  ~ArchiveReader();

  /// The next entry, valid until the next call; null at the end.
  absl::StatusOr<archive_entry*> next();
  /// Whether the file has the layer that was asked for. Known after the first next().
  [[nodiscard]] bool is_recognised() const { return is_recognised_; }
  /// Writes the current entry's content to a file that must not exist yet.
  absl::Status extract(const std::string& path, unsigned mode);

 private:
  [[nodiscard]] absl::Status error() const;
  absl::Status spend(std::uint64_t bytes);

  std::shared_ptr<void> locale_;
  archive* archive_;
  Layers layers_;
  std::uint64_t& bytes_left_;
  bool is_open_ = false;
  bool is_recognised_ = false;
};

}  // namespace lockstep
