#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace lockstep {

/// A zip or tar file in memory. Entries are found in any case and any folder.
class MovieArchive {
 public:
  enum class Kind : std::uint8_t { zip, tar };

  /// The bytes must outlive the archive.
  static absl::StatusOr<MovieArchive> open(Kind kind, std::string_view bytes,
                                           const std::string& name);

  /// Without their folders.
  [[nodiscard]] const std::vector<std::string>& entries() const { return entries_; }
  [[nodiscard]] bool has(const std::string& entry) const;
  [[nodiscard]] absl::StatusOr<std::string> read(const std::string& entry) const;
  [[nodiscard]] absl::StatusOr<std::string> read_text(const std::string& entry) const;
  /// Empty if there is no such entry.
  [[nodiscard]] absl::StatusOr<std::string> read_optional_text(const std::string& entry) const;

 private:
  [[nodiscard]] std::size_t index_of(const std::string& entry) const;

  Kind kind_ = Kind::zip;
  std::string_view bytes_;
  std::vector<std::string> entries_;
  std::string name_;
};

}  // namespace lockstep
