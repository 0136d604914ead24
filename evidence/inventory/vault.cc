#include "evidence/inventory/vault.h"

#include <algorithm>
#include <cstdio>

#include <filesystem>
#include "base/cat.h"
#include "base/os/file.h"
#include "evidence/inventory/hashed_copy.h"

namespace lockstep {
namespace {

using EntryKind = InventoryEntry::Kind;

constexpr char kMediaFolder[] = "media";
constexpr char kMediaPrefix[] = "media/";
constexpr char kInventoryFile[] = "inventory.json";
constexpr char kChecksumFile[] = "SHA256SUMS";

absl::Status check_destination(const std::string& media, const std::string& vault) {
  if (!path_exists(media)) return errno_failure(media);
  if (is_folder(media) && !link_leaves_folder("", relative_path(vault, media))) {
    return bad_input(cat(vault, ": a vault cannot be inside the media that it copies"));
  }
  if (!path_exists(vault)) return absl::OkStatus();
  const absl::StatusOr<Inventory> content = list_folder(vault);
  if (content.ok() && content->empty()) return absl::OkStatus();
  return bad_input(cat(vault, ": already exists, and a vault never replaces anything"));
}

absl::Status copy_entry(const std::string& from, const std::string& to, InventoryEntry& entry) {
  if (entry.kind == EntryKind::folder) return create_folders(to);
  if (entry.kind == EntryKind::special) {
    return bad_input(cat(from, ": a device, pipe or socket inside a folder cannot be copied"));
  }
  if (entry.kind == EntryKind::link) {
    std::error_code error;
    std::filesystem::create_symlink(entry.target, to, error);
    return status_of(to, error);
  }
  LOCKSTEP_ASSIGN(const HashedCopy copy, copy_and_hash(from, to));
  entry.size = copy.size;
  entry.hash = copy.hash;
  return absl::OkStatus();
}

absl::StatusOr<VaultReport> copy_media(const std::string& media, const std::string& vault,
                                       bool follow_links) {
  VaultReport report{.inventory = {{.path = file_name_of(media)}}};
  const bool is_tree = is_folder(media);
  if (is_tree) {
    LOCKSTEP_ASSIGN(report.inventory, list_folder(media));
  }
  LOCKSTEP_TRY(create_folders(path_in(vault, kMediaFolder)));
  for (InventoryEntry& entry : report.inventory) {
    const std::string from = is_tree ? path_in(media, entry.path) : media;
    if (follow_links && is_regular_file(from)) entry = {.path = entry.path};
    LOCKSTEP_TRY(copy_entry(from, path_in_vault(vault, entry), entry));
    if (entry.kind == EntryKind::link && link_leaves_folder(entry.path, entry.target)) {
      report.warnings.push_back(cat(from,
                                    " is a link to outside the media; what it points to is "
                                    "not in the vault (see --follow-links)"));
    }
  }
  if (std::ranges::count(report.inventory, EntryKind::file, &InventoryEntry::kind) == 0) {
    return bad_input(cat(media, ": holds no file",
                         report.warnings.empty() ? "" : ", only links (see --follow-links)"));
  }
  return report;
}

absl::Status make_read_only(const std::string& path) {
  std::error_code error;
  std::filesystem::permissions(path, std::filesystem::perms(is_folder(path) ? 0555 : 0444), error);
  return status_of(path, error);
}

absl::Status seal(const std::string& vault, const Inventory& inventory) {
  for (const InventoryEntry& entry : inventory) {
    if (entry.kind == EntryKind::folder) LOCKSTEP_TRY(make_read_only(path_in_vault(vault, entry)));
  }
  for (const char* name : {kMediaFolder, kInventoryFile, kChecksumFile}) {
    LOCKSTEP_TRY(make_read_only(path_in(vault, name)));
  }
  return make_read_only(vault);
}

// What the whole vault should hold, apart from the inventory itself.
Inventory vault_content(Inventory inventory) {
  const std::string checksums = checksum_list(inventory, kMediaPrefix);
  for (InventoryEntry& entry : inventory) entry.path = kMediaPrefix + entry.path;
  inventory.push_back({.path = kMediaFolder, .kind = EntryKind::folder});
  inventory.push_back({.path = kChecksumFile, .size = checksums.size(), .hash = sha256(checksums)});
  std::ranges::sort(inventory, {}, &InventoryEntry::path);
  return inventory;
}

}  // namespace

absl::StatusOr<VaultReport> create_vault(const std::string& media, const std::string& vault,
                                         bool follow_links) {
  LOCKSTEP_TRY(check_destination(media, vault));
  const std::string place = vault.substr(0, vault.find_last_not_of('/') + 1);
  LOCKSTEP_TRY(create_folders(folder_of(place)));
  LOCKSTEP_ASSIGN(const TemporaryFolder draft, TemporaryFolder::create(folder_of(place)));
  LOCKSTEP_ASSIGN(VaultReport report, copy_media(media, draft.path(), follow_links));
  const std::string json = inventory_json(report.inventory);
  report.inventory_hash = sha256(json);
  LOCKSTEP_TRY(write_file(path_in(draft.path(), kInventoryFile), json));
  LOCKSTEP_TRY(write_file(path_in(draft.path(), kChecksumFile),
                          checksum_list(report.inventory, kMediaPrefix)));
  if (std::rename(draft.path().c_str(), place.c_str()) != 0) return errno_failure(vault);
  LOCKSTEP_TRY(seal(place, report.inventory));
  return report;
}

absl::StatusOr<VaultReport> verify_vault(const std::string& vault) {
  if (!is_vault(vault)) return bad_input(cat(vault, ": not a vault: it has no ", kInventoryFile));
  VaultReport report;
  LOCKSTEP_ASSIGN(report.inventory, read_vault_inventory(vault));
  report.inventory_hash = sha256(inventory_json(report.inventory));
  LOCKSTEP_ASSIGN(Inventory found, survey_folder(vault));
  std::erase_if(found, [](const InventoryEntry& entry) { return entry.path == kInventoryFile; });
  report.differences = differences_between(vault_content(report.inventory), found);
  return report;
}

absl::StatusOr<Inventory> read_vault_inventory(const std::string& path) {
  return read_inventory(is_folder(path) ? path_in(path, kInventoryFile) : path);
}

bool is_vault(const std::string& path) { return path_exists(path_in(path, kInventoryFile)); }

std::string path_in_vault(const std::string& vault, const InventoryEntry& entry) {
  return path_in(vault, kMediaPrefix + entry.path);
}

}  // namespace lockstep
