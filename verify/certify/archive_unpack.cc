#include <archive_entry.h>

#include <algorithm>
#include <map>

#include <filesystem>
#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/os/file.h"
#include "base/text.h"
#include "evidence/inventory/inventory.h"
#include "verify/certify/archive.h"
#include "verify/certify/archive_reader.h"

namespace lockstep {
namespace {

// Without "." parts. Backslashes and drive letters count too, since Windows would follow them.
absl::StatusOr<std::string> confined(const std::string& name) {
  const std::vector<std::string> steps = absl::StrSplit(name, absl::ByAnyChar("/\\"));
  const bool is_absolute = (steps[0].empty() && !name.empty()) || steps[0].ends_with(':');
  if (is_absolute || std::ranges::count(steps, "..") != 0) {
    return bad_input("leaves the package's folder");
  }
  std::vector<std::string> parts = absl::StrSplit(name, '/', absl::SkipEmpty());
  std::erase(parts, ".");
  return join(parts, "/");
}

// Symbolic links are made last, so that nothing is ever written through one.
class Unpacker {
 public:
  explicit Unpacker(std::string folder) : folder_(std::move(folder)) {}

  absl::Status add(const std::string& name, archive_entry* entry, ArchiveReader& reader) {
    LOCKSTEP_ASSIGN(const std::string path, confined(name));
    const std::string place = cat(folder_, "/", path);
    const char* twin = archive_entry_hardlink(entry);
    const auto type = archive_entry_filetype(entry);
    if (type == AE_IFDIR) return create_folders(place);
    if (path_exists(place) || links_.contains(path)) return bad_input("appears twice");
    LOCKSTEP_TRY(create_folders(folder_of(place)));
    if (twin != nullptr) return add_hard_link(twin, place);
    if (type == AE_IFREG) return reader.extract(place, 0644 | (archive_entry_perm(entry) & 0111));
    const char* target = archive_entry_symlink(entry);
    if (type != AE_IFLNK || target == nullptr) return bad_input("is not a file, folder or link");
    links_[path] = target;
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> finish() const {
    for (const auto& [path, target] : links_) {
      std::error_code error;
      std::filesystem::create_symlink(target, path_in(folder_, path), error);
      LOCKSTEP_TRY(status_of(cat("link '", path, "'"), error));
    }
    LOCKSTEP_ASSIGN(const Inventory content, list_folder(folder_));
    if (content.empty()) return bad_input("holds no file");
    const std::string top = content[0].path + "/";
    const bool has_top = content[0].kind == InventoryEntry::Kind::folder &&
                         std::all_of(content.begin() + 1, content.end(), [&](const auto& entry) {
                           return entry.path.starts_with(top);
                         });
    const std::string root = has_top ? path_in(folder_, content[0].path) : folder_;
    for (const auto& [path, target] : links_) {
      const std::string reached = path_in(folder_of(path_in(folder_, path)), target);
      if (link_leaves_folder(path.substr(has_top ? top.size() : 0), target) ||
          link_leaves_folder("", relative_path(reached, root))) {
        return bad_input(cat("link '", path, "': leaves the package's folder"));
      }
    }
    return root;
  }

 private:
  absl::Status add_hard_link(const std::string& twin, const std::string& place) const {
    LOCKSTEP_ASSIGN(const std::string path, confined(twin));
    std::error_code error;
    std::filesystem::create_hard_link(path_in(folder_, path), place, error);
    return status_of(cat("hard link to '", twin, "'"), error);
  }

  std::string folder_;
  std::map<std::string, std::string> links_;
};

}  // namespace

absl::StatusOr<std::string> unpack_package(const std::string& package, const std::string& folder,
                                           std::uint64_t max_bytes) {
  ArchiveReader reader(package, ArchiveReader::Layers::both, max_bytes);
  Unpacker unpacker(folder);
  while (true) {
    LOCKSTEP_ASSIGN(archive_entry* const entry, reader.next());
    if (entry == nullptr) return unpacker.finish();
    if (archive_entry_pathname(entry) == nullptr) return bad_input("an entry's name is unreadable");
    const std::string name = archive_entry_pathname(entry);
    LOCKSTEP_TRY(at_place(cat("entry '", name, "'"), unpacker.add(name, entry, reader)));
  }
}

}  // namespace lockstep
