#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/status.h"
#include "canonical/sha256.h"

namespace lockstep {

class JsonNode;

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

/// Whether the path is relative and has no empty, "." or ".." part.
[[nodiscard]] bool is_plain_relative_path(const std::string& path);

/// The stored form, one entry a line.
[[nodiscard]] std::string inventory_json(const Inventory& inventory);
absl::StatusOr<Inventory> read_inventory(const std::string& path);
/// The same, out of a document that has been parsed.
[[nodiscard]] Inventory inventory_in(const JsonNode& node);
/// The files as `sha256sum` would list them, each path after `prefix`.
[[nodiscard]] std::string checksum_list(const Inventory& inventory, const std::string& prefix);

}  // namespace lockstep
