#include "verify/certify/archive_reader.h"

#include <archive.h>

#include <vector>

#include "base/os/file.h"
#include "base/os/host.h"

namespace lockstep {
namespace {

constexpr std::size_t kArchiveBlockBytes = std::size_t{1} << 16;
// What an entry costs even when it is empty, so that a flood of them also meets the limit.
constexpr std::uint64_t kEntryBytes = 4096;

// Not archive_read_support_format_all: an mtree "archive" would make it read files of this machine.
void support_containers(archive* reader) {
  for (const auto support : {archive_read_support_format_tar, archive_read_support_format_zip,
                             archive_read_support_format_7zip, archive_read_support_format_ar,
                             archive_read_support_format_cpio, archive_read_support_format_iso9660,
                             archive_read_support_format_cab, archive_read_support_format_lha,
                             archive_read_support_format_rar, archive_read_support_format_rar5,
                             archive_read_support_format_xar}) {
    support(reader);
  }
  archive_read_set_options(reader, "tar:read_concatenated_archives");
}

}  // namespace

// libarchive converts names to the current locale, and loses those that the C locale cannot hold.
ArchiveReader::ArchiveReader(const std::string& path, Layers layers, std::uint64_t& bytes_left)
    : locale_(use_utf8_locale()),
      archive_(archive_read_new()),
      layers_(layers),
      bytes_left_(bytes_left) {
  if (layers != Layers::container) archive_read_support_filter_all(archive_);
  if (layers != Layers::compression) support_containers(archive_);
  if (layers != Layers::both) {
    archive_read_support_format_raw(archive_);
    archive_read_support_format_empty(archive_);
  }
  is_open_ = archive_read_open_filename(archive_, path.c_str(), kArchiveBlockBytes) == ARCHIVE_OK;
  is_recognised_ = !is_open_;
}

ArchiveReader::~ArchiveReader() { archive_read_free(archive_); }

absl::Status ArchiveReader::error() const {
  const char* text = archive_error_string(archive_);
  return bad_input(text != nullptr ? text : "damaged archive");
}

absl::Status ArchiveReader::spend(std::uint64_t bytes) {
  const bool is_enough = bytes <= bytes_left_;
  bytes_left_ = is_enough ? bytes_left_ - bytes : 0;
  return is_enough ? absl::OkStatus() : bad_input("unpacks to more than the plan's max_unpacked");
}

absl::StatusOr<archive_entry*> ArchiveReader::next() {
  if (!is_open_) return error();
  archive_entry* entry = nullptr;
  const int result = archive_read_next_header(archive_, &entry);
  const bool has_entry = result == ARCHIVE_OK || result == ARCHIVE_WARN;
  const int format = archive_format(archive_) & ARCHIVE_FORMAT_BASE_MASK;
  // Any file that starts with a block of zeros passes for a tar, until its first entry is read.
  is_recognised_ |=
      layers_ == Layers::compression
          ? archive_filter_count(archive_) > 1
          : format != ARCHIVE_FORMAT_RAW && (has_entry || format != ARCHIVE_FORMAT_TAR);
  if (result == ARCHIVE_EOF) return nullptr;
  if (!has_entry) return error();
  if (is_recognised_) LOCKSTEP_TRY(spend(kEntryBytes));
  return entry;
}

absl::Status ArchiveReader::extract(const std::string& path, unsigned mode) {
  const absl::StatusOr<Descriptor> file = Descriptor::open(path, Descriptor::Access::create, mode);
  if (!file.ok()) return errno_failure("cannot be written");
  std::vector<char> block(kArchiveBlockBytes);
  while (true) {
    const la_ssize_t count = archive_read_data(archive_, block.data(), block.size());
    if (count <= 0) return count == 0 ? absl::OkStatus() : error();
    const auto size = static_cast<std::size_t>(count);
    LOCKSTEP_TRY(spend(size));
    LOCKSTEP_TRY(write_all(file->get(), {block.data(), size}, "cannot be written"));
  }
}

}  // namespace lockstep
