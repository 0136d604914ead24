#include <archive_entry.h>

#include <fstream>
#include <span>

#include <cstdio>
#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/os/file.h"
#include "base/os/pattern.h"
#include "canonical/file_hash.h"
#include "verify/certify/archive.h"
#include "verify/certify/archive_reader.h"

namespace lockstep {
namespace {

using Layers = ArchiveReader::Layers;

constexpr int kMaxArchiveLayers = 16;

// Other programs still unpack a tar with a damaged first header, or a zip with a long comment.
bool has_archive_marks(const std::string& path) {
  constexpr std::streamoff kZipEndBytes = 22;
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const std::streamoff size = file.tellg();
  const auto bytes_at = [&](std::streamoff offset, std::streamoff count) {
    std::string bytes(std::clamp<std::streamoff>(size - offset, 0, count), '\0');
    file.seekg(offset).read(bytes.data(), std::ssize(bytes));
    return bytes;
  };
  if (size >= 1024 && bytes_at(257, 5) == "ustar") return true;
  const std::string tail =
      bytes_at(std::max<std::streamoff>(size - kZipEndBytes - 0xFFFF, 0), size);
  for (std::size_t at = 0; (at = tail.find("PK\5\6", at)) != std::string::npos; ++at) {
    if (tail.size() - at < kZipEndBytes) break;
    const unsigned comment = std::uint8_t(tail[at + 20]) | std::uint8_t(tail[at + 21]) << 8;
    if (at + kZipEndBytes + comment == tail.size()) return true;
  }
  return false;
}

class ArchiveSearch {
 public:
  ArchiveSearch(std::string scratch, std::uint64_t max_bytes)
      : scratch_(std::move(scratch)), bytes_left_(max_bytes) {}

  // One layer at a time, since the original may be the archive under a compression.
  absl::Status visit(const std::string& file, const std::string& name, int depth) {
    LOCKSTEP_ASSIGN(const Digest hash, sha256_of_file(file));
    const std::size_t index = found.size();
    found.push_back({name, hash});
    for (const Layers layers : {Layers::compression, Layers::container}) {
      ArchiveReader reader(file, layers, bytes_left_);
      const absl::Status status = visit_entries(reader, name, layers, depth + 1);
      if (!reader.is_recognised()) continue;
      found[index].unreadable = message_of(status);
      return absl::OkStatus();
    }
    if (has_archive_marks(file)) found[index].unreadable = "a damaged or unusual tar or zip";
    return absl::OkStatus();
  }

  std::vector<ArchivedFile> found;

 private:
  absl::Status visit_entries(ArchiveReader& reader, const std::string& name, Layers layers,
                             int depth) {
    const std::string file = cat(scratch_, "/layer", depth);
    while (true) {
      LOCKSTEP_ASSIGN(archive_entry* const entry, reader.next());
      if (entry == nullptr || !reader.is_recognised()) return absl::OkStatus();
      if (depth > kMaxArchiveLayers) return bad_input("archives are nested too deeply");
      const char* member = archive_entry_pathname(entry);
      const std::string inner =
          layers == Layers::compression ? name : cat(name, "!", member != nullptr ? member : "?");
      if (archive_entry_filetype(entry) == AE_IFDIR && archive_entry_size(entry) == 0) continue;
      std::remove(file.c_str());
      LOCKSTEP_TRY(reader.extract(file, 0600));
      LOCKSTEP_TRY(visit(file, inner, depth));
    }
  }

  std::string scratch_;
  std::uint64_t bytes_left_;
};

bool parts_match(std::span<const std::string> pattern, std::span<const std::string> path) {
  if (pattern.empty() || path.empty()) return pattern.empty() && path.empty();
  if (pattern[0] == "**") {
    return pattern.size() == 1 || parts_match(pattern.subspan(1), path) ||
           parts_match(pattern, path.subspan(1));
  }
  return fits_pattern(pattern[0], path[0]) && parts_match(pattern.subspan(1), path.subspan(1));
}

}  // namespace

absl::StatusOr<std::vector<ArchivedFile>> search_archive(const std::string& file,
                                                         const std::string& scratch_folder,
                                                         std::uint64_t max_bytes) {
  ArchiveSearch search(scratch_folder, max_bytes);
  LOCKSTEP_TRY(search.visit(file, file_name_of(file), 0));
  return std::move(search.found);
}

bool matches_pattern(const std::string& pattern, const std::string& path) {
  const std::vector<std::string> wanted = absl::StrSplit(pattern, '/');
  const std::vector<std::string> parts = absl::StrSplit(path, '/');
  return parts_match(wanted, parts);
}

}  // namespace lockstep
