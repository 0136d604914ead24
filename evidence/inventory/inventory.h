#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/status.h"
#include "canonical/sha256.h"

namespace lockstep {

struct InventoryEntry {
  enum class Kind : std::uint8_t { file, link, folder, special };

  /// What imports and claims cite: "sha256:HEX".
  [[nodiscard]] std::string id() const { return "sha256:" + hash.hex(); }
  bool operator==(const InventoryEntry&) const = default;

  std::string path;  ///< Relative, and any bytes.
  Kind kind = Kind::file;
  std::uint64_t size = 0;  ///< Of a file.
  Digest hash;             ///< Of a file.
  std::string target;      ///< Of a link.
};

/// Everything below one folder, sorted by the bytes of the paths.
using Inventory = std::vector<InventoryEntry>;

/// Lists a folder without reading its files. Links are listed, never followed.
absl::StatusOr<Inventory> list_folder(const std::string& folder);
/// The same, with sizes and hashes.
absl::StatusOr<Inventory> survey_folder(const std::string& folder);

struct InventoryDifference {
  std::string change;  ///< "changed", "missing" or "added".
  std::string path;
  std::string detail;  ///< For a change: what was expected and what was found.
};

[[nodiscard]] std::vector<InventoryDifference> differences_between(const Inventory& expected,
                                                                   const Inventory& found);

/// Whether a link at the relative `path` points above the folder that `path` starts in.
[[nodiscard]] bool link_leaves_folder(const std::string& path, const std::string& target);
/// Whether the path is relative and has no empty, "." or ".." part.
[[nodiscard]] bool is_plain_relative_path(const std::string& path);

/// The stored form, one entry a line.
[[nodiscard]] std::string inventory_json(const Inventory& inventory);
absl::StatusOr<Inventory> read_inventory(const std::string& path);
/// The files as `sha256sum` would list them, each path after `prefix`.
[[nodiscard]] std::string checksum_list(const Inventory& inventory, const std::string& prefix);

}  // namespace lockstep
