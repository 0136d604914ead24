#include "replay/movie/formats/zip_archive.h"

#include <zip.h>

#include <array>

#include "base/cat.h"
#include "base/os/file.h"
#include "base/text.h"

namespace lockstep {
namespace {

constexpr zip_flags_t kAnyCaseAndFolder = ZIP_FL_NOCASE | ZIP_FL_NODIR;

}  // namespace

ZipArchive::ZipArchive(zip* archive, std::string name)
    : zip_(archive, zip_discard), name_(std::move(name)) {}

absl::StatusOr<ZipArchive> ZipArchive::open(std::string_view bytes, const std::string& name) {
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, &error);
  zip_t* archive = source == nullptr ? nullptr : zip_open_from_source(source, ZIP_RDONLY, &error);
  const std::string reason = zip_error_strerror(&error);
  zip_error_fini(&error);
  if (archive != nullptr) return ZipArchive(archive, name);
  zip_source_free(source);
  return bad_input(cat(name, ": the zip file is damaged or cut off: ", reason));
}

std::vector<std::string> ZipArchive::entries() const {
  std::vector<std::string> names;
  for (zip_int64_t index = 0; index < zip_get_num_entries(zip_.get(), 0); ++index) {
    const char* name = zip_get_name(zip_.get(), index, 0);
    if (name != nullptr) names.push_back(file_name_of(name));
  }
  return names;
}

bool ZipArchive::has(const std::string& entry) const {
  return zip_name_locate(zip_.get(), entry.c_str(), kAnyCaseAndFolder) >= 0;
}

absl::StatusOr<std::string> ZipArchive::read(const std::string& entry) const {
  const auto fail = [&](const char* why) {
    return bad_input(cat(name_, ": ", printable(entry), ": ", why));
  };
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen(zip_.get(), entry.c_str(), kAnyCaseAndFolder), zip_fclose);
  if (file == nullptr) return fail(zip_strerror(zip_.get()));
  std::string bytes;
  std::array<char, 1 << 16> buffer;
  while (const zip_int64_t size = zip_fread(file.get(), buffer.data(), buffer.size())) {
    if (size < 0) return fail(zip_file_strerror(file.get()));
    bytes.append(buffer.data(), size);
    if (bytes.size() > kMaxWholeFileBytes) return fail("unpacks to more than 256 MiB");
  }
  return bytes;
}

absl::StatusOr<std::string> ZipArchive::read_optional(const std::string& entry) const {
  return has(entry) ? read(entry) : std::string();
}

}  // namespace lockstep
