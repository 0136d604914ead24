#include "replay/movie/formats/movie_archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <array>
#include <memory>

#include "absl/strings/match.h"
#include "base/cat.h"
#include "base/os/file.h"
#include "base/os/host.h"
#include "base/text.h"
#include "base/text/text_source.h"

namespace lockstep {
namespace {

struct ArchiveWalk {
  ArchiveWalk(MovieArchive::Kind kind, std::string_view bytes) {
    (kind == MovieArchive::Kind::zip ? archive_read_support_format_zip_seekable
                                     : archive_read_support_format_tar)(reader.get());
    status = archive_read_open_memory(reader.get(), bytes.data(), bytes.size());
  }
  bool next() {
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN)
      status = archive_read_next_header(reader.get(), &entry);
    return status == ARCHIVE_OK || status == ARCHIVE_WARN;
  }
  [[nodiscard]] std::string error() const {
    const char* const text = archive_error_string(reader.get());
    return text != nullptr ? text : "damaged";
  }

  // libarchive loses the names that the locale cannot hold.
  std::shared_ptr<void> locale = use_utf8_locale();
  std::shared_ptr<archive> reader{archive_read_new(), archive_read_free};
  archive_entry* entry = nullptr;
  int status = ARCHIVE_OK;
};

}  // namespace

absl::StatusOr<MovieArchive> MovieArchive::open(Kind kind, std::string_view bytes,
                                                const std::string& name) {
  MovieArchive opened;
  opened.kind_ = kind;
  opened.bytes_ = bytes;
  opened.name_ = name;
  ArchiveWalk walk(kind, bytes);
  while (walk.next()) {
    const char* const path = archive_entry_pathname(walk.entry);
    opened.entries_.push_back(file_name_of(path != nullptr ? path : "?"));
  }
  if (walk.status == ARCHIVE_EOF) return opened;
  return bad_input(cat(name, ": the ", kind == Kind::zip ? "zip" : "tar",
                       " file is damaged or cut off: ", walk.error()));
}

std::size_t MovieArchive::index_of(const std::string& entry) const {
  const auto is_it = [&](const std::string& name) { return absl::EqualsIgnoreCase(name, entry); };
  return static_cast<std::size_t>(std::ranges::find_if(entries_, is_it) - entries_.begin());
}

bool MovieArchive::has(const std::string& entry) const { return index_of(entry) < entries_.size(); }

absl::StatusOr<std::string> MovieArchive::read(const std::string& entry) const {
  const auto fail = [&](const std::string& why) {
    return bad_input(cat(name_, ": ", printable(entry), ": ", why));
  };
  ArchiveWalk walk(kind_, bytes_);
  for (std::size_t left = index_of(entry) + 1; left > 0; --left) {
    if (!walk.next()) return fail("No such file");
  }
  std::string bytes;
  std::array<char, 1 << 16> buffer;
  while (const la_ssize_t size =
             archive_read_data(walk.reader.get(), buffer.data(), buffer.size())) {
    if (size < 0) return fail(walk.error());
    bytes.append(buffer.data(), size);
    if (bytes.size() > kMaxWholeFileBytes) return fail("unpacks to more than 256 MiB");
  }
  return bytes;
}

absl::StatusOr<std::string> MovieArchive::read_text(const std::string& entry) const {
  LOCKSTEP_ASSIGN(const std::string bytes, read(entry));
  return TextSource::decode(bytes, cat(name_, ": ", printable(entry)));
}

absl::StatusOr<std::string> MovieArchive::read_optional_text(const std::string& entry) const {
  return has(entry) ? read_text(entry) : std::string();
}

}  // namespace lockstep
