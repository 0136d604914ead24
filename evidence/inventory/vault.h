#pragma once

#include <string>
#include <vector>

#include "base/status.h"
#include "evidence/inventory/inventory.h"

// A vault is a folder with a read-only copy of the original in media/, and beside it
// inventory.json and SHA256SUMS.
namespace lockstep {

struct VaultReport {
  Inventory inventory;
  /// Of the stored form, so one value stands for the whole vault.
  Digest inventory_hash;
  /// Paths are relative to the vault.
  std::vector<InventoryDifference> differences;
  std::vector<std::string> warnings;
};

/// `media` is a file, a device or a folder. The vault appears whole or not at all, and never
/// replaces anything. With `follow_links`, a link to a file is stored as that file.
absl::StatusOr<VaultReport> create_vault(const std::string& media, const std::string& vault,
                                         bool follow_links);

/// Reads every file again.
absl::StatusOr<VaultReport> verify_vault(const std::string& vault);

/// The inventory of a vault, given the vault or its inventory.json.
absl::StatusOr<Inventory> read_vault_inventory(const std::string& path);
[[nodiscard]] bool is_vault(const std::string& path);
[[nodiscard]] std::string path_in_vault(const std::string& vault, const InventoryEntry& entry);

}  // namespace lockstep
