#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

struct zip;

namespace lockstep {

/// A zip file in memory. Entries are found in any case and any folder.
class ZipArchive {
 public:
  /// The bytes must outlive the archive.
  static absl::StatusOr<ZipArchive> open(std::string_view bytes, const std::string& name);

  [[nodiscard]] std::vector<std::string> entries() const;
  [[nodiscard]] bool has(const std::string& entry) const;
  [[nodiscard]] absl::StatusOr<std::string> read(const std::string& entry) const;
  /// Empty if there is no such entry.
  [[nodiscard]] absl::StatusOr<std::string> read_optional(const std::string& entry) const;

 private:
  ZipArchive(zip* archive, std::string name);

  std::unique_ptr<zip, void (*)(zip*)> zip_;
  std::string name_;
};

}  // namespace lockstep
