#include "evidence/inventory/inventory.h"

#include <algorithm>
#include <filesystem>

#include "base/cat.h"
#include "base/os/file.h"
#include "base/text.h"
#include "canonical/file_hash.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

absl::Status list_into(const fs::path& folder, const std::string& prefix, Inventory& inventory) {
  std::error_code error;
  for (fs::directory_iterator item(folder, error); !error && item != fs::directory_iterator();
       item.increment(error)) {
    InventoryEntry entry{.path = prefix + item->path().filename().string()};
    const fs::file_status status = item->symlink_status(error);
    if (fs::is_symlink(status)) {
      entry.kind = InventoryEntry::Kind::link;
      entry.target = fs::read_symlink(item->path(), error);
    } else if (fs::is_directory(status)) {
      entry.kind = InventoryEntry::Kind::folder;
      LOCKSTEP_TRY(list_into(item->path(), entry.path + "/", inventory));
    } else if (fs::is_regular_file(status)) {
      entry.size = item->file_size(error);
    } else {
      entry.kind = InventoryEntry::Kind::special;
    }
    if (error) return bad_input(cat(item->path().string(), ": ", error.message()));
    inventory.push_back(std::move(entry));
  }
  return error ? bad_input(cat(folder.string(), ": ", error.message())) : absl::OkStatus();
}

std::string described(const InventoryEntry& entry) {
  switch (entry.kind) {
    case InventoryEntry::Kind::file:
      return cat(counted(entry.size, "byte"), " with SHA-256 ", entry.hash.hex());
    case InventoryEntry::Kind::link:
      return "a link to " + entry.target;
    case InventoryEntry::Kind::folder:
      return "a folder";
    case InventoryEntry::Kind::special:
      break;
  }
  return "a device, pipe or socket";
}

}  // namespace

absl::StatusOr<Inventory> list_folder(const std::string& folder) {
  Inventory inventory;
  LOCKSTEP_TRY(list_into(folder, "", inventory));
  std::ranges::sort(inventory, {}, &InventoryEntry::path);
  return inventory;
}

absl::StatusOr<Inventory> survey_folder(const std::string& folder) {
  LOCKSTEP_ASSIGN(Inventory inventory, list_folder(folder));
  for (InventoryEntry& entry : inventory) {
    if (entry.kind != InventoryEntry::Kind::file) continue;
    LOCKSTEP_ASSIGN(entry.hash, sha256_of_file(cat(folder, "/", entry.path)));
  }
  return inventory;
}

std::vector<InventoryDifference> differences_between(const Inventory& expected,
                                                     const Inventory& found) {
  std::vector<InventoryDifference> differences;
  auto was = expected.begin(), is = found.begin();
  while (was != expected.end() || is != found.end()) {
    if (is == found.end() || (was != expected.end() && was->path < is->path)) {
      differences.push_back({"missing", (was++)->path});
    } else if (was == expected.end() || is->path < was->path) {
      differences.push_back({"added", (is++)->path});
    } else {
      if (*was != *is) {
        differences.push_back(
            {"changed", is->path, cat("expected ", described(*was), ", found ", described(*is))});
      }
      ++was;
      ++is;
    }
  }
  return differences;
}

bool link_leaves_folder(const std::string& path, const std::string& target) {
  const fs::path reached = (fs::path(path).parent_path() / target).lexically_normal();
  return reached.is_absolute() || (!reached.empty() && *reached.begin() == "..");
}

}  // namespace lockstep
