#include "oracle/media_folder.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/cat.h"
#include "base/os/file.h"
#include "base/os/pattern.h"
#include "base/text.h"
#include "canonical/file_hash.h"

namespace lockstep {
namespace {

using EntryKind = InventoryEntry::Kind;

class FolderReader {
 public:
  FolderReader(std::string folder, MediaContent content) : content_(content) {
    media_.path = std::move(folder);
  }

  // Only what matches is pinned, so a saved game beside it does no harm.
  absl::StatusOr<Media> read_matching(std::span<const std::string> patterns) {
    std::map<std::string, EntryKind> chosen;
    std::error_code error;
    for (std::filesystem::recursive_directory_iterator entry(
             media_.path, std::filesystem::directory_options::follow_directory_symlink, error);
         !error && entry != std::filesystem::recursive_directory_iterator();
         entry.increment(error)) {
      std::string path = entry->path().lexically_relative(media_.path);
      const auto matches = [&](const std::string& one) { return fits_pattern(one, path); };
      if (std::ranges::none_of(patterns, matches)) continue;
      chosen[path] = is_folder(entry->path()) ? EntryKind::folder : EntryKind::file;
      while (path.find('/') != std::string::npos)
        chosen[path = folder_of(path)] = EntryKind::folder;
    }
    if (error) return bad_input(cat(media_.path, ": ", error.message()));
    if (chosen.empty()) return wrong_folder("it has no file named " + join(patterns, " or "));
    Inventory found;
    for (const auto& [path, kind] : chosen) {
      InventoryEntry& entry = found.emplace_back(InventoryEntry{.path = path, .kind = kind});
      if (kind == EntryKind::file) LOCKSTEP_TRY(add_file(entry));
    }
    return finish(found);
  }

  absl::StatusOr<Media> read_listed(const Inventory& inventory) {
    std::vector<std::string> faults;
    for (const InventoryEntry& expected : inventory) {
      const std::string path = path_in(media_.path, expected.path);
      InventoryEntry found = expected;
      std::error_code ignored;
      if (expected.kind == EntryKind::link) {
        found.target = std::filesystem::read_symlink(path, ignored);
      } else if (expected.kind == EntryKind::file && is_regular_file(path)) {
        LOCKSTEP_TRY(add_file(found));
      } else if (expected.kind == EntryKind::file) {
        faults.push_back(printable(expected.path) + " is missing");
      }
      if (found != expected) faults.push_back(printable(expected.path) + " has changed");
    }
    if (!faults.empty()) return wrong_folder(excerpt(join(faults, ", "), 600));
    return finish(inventory);
  }

 private:
  absl::Status add_file(InventoryEntry& entry) {
    const std::string path = path_in(media_.path, entry.path);
    if (!is_regular_file(path)) return bad_input(path + ": not a regular file");
    MediaFile& file = media_.files.emplace_back(MediaFile{entry.path, {}});
    if (content_ == MediaContent::hashed_only) {
      std::error_code ignored;
      entry.size = std::filesystem::file_size(path, ignored);
      LOCKSTEP_ASSIGN(entry.hash, sha256_of_file(path));
      return absl::OkStatus();
    }
    LOCKSTEP_ASSIGN(file.bytes, read_file(path, kMaxMediaBytes));
    entry.size = file.bytes.size();
    entry.hash = sha256(file.bytes);
    bytes_kept_ += entry.size;
    if (bytes_kept_ <= kMaxMediaBytes) return absl::OkStatus();
    return bad_input(cat(media_.path, ": its files exceed ", counted(kMaxMediaBytes, "byte")));
  }

  [[nodiscard]] absl::Status wrong_folder(const std::string& why) const {
    return bad_input(cat(media_.path, ": not the original that this runtime is for: ", why));
  }

  Media finish(const Inventory& inventory) {
    media_.hash = sha256(inventory_json(inventory));
    return std::move(media_);
  }

  MediaContent content_;
  Media media_;
  std::size_t bytes_kept_ = 0;
};

}  // namespace

absl::StatusOr<Media> read_media_folder(const MediaRule& rule, const std::string& path,
                                        MediaContent content) {
  if (!is_folder(path)) {
    return bad_input(cat(path, path_exists(path)
                                   ? ": this runtime's original is a folder, not a file"
                                   : ": there is no such folder"));
  }
  std::string folder = path;
  while (folder.size() > 1 && folder.ends_with('/')) folder.pop_back();
  if (is_regular_file(folder + "/inventory.json") && is_regular_file(folder + "/SHA256SUMS") &&
      is_folder(folder + "/media")) {
    folder += "/media";
  }
  FolderReader reader(folder, content);
  return rule.inventory.empty() ? reader.read_matching(rule.patterns)
                                : reader.read_listed(rule.inventory);
}

}  // namespace lockstep
