#pragma once

#include <string>
#include <vector>

#include "base/status.h"
#include "canonical/inventory_format.h"

namespace lockstep {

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

}  // namespace lockstep
