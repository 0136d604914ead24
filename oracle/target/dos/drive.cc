#include "oracle/target/dos/drive.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/os/file.h"
#include "base/os/file_watch.h"
#include "canonical/file_hash.h"

namespace lockstep::dos {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kLargestDrive = std::uint64_t{2} << 30;
constexpr std::size_t kMostDriveFiles = 65'536;
constexpr std::size_t kLongestDosPath = 79;

bool is_dos_word(absl::string_view word, std::size_t longest) {
  constexpr std::string_view kSigns = "!#$%&'()-@^_`{}~";
  const auto is_allowed = [&](char character) {
    return absl::ascii_isalnum(static_cast<unsigned char>(character)) ||
           kSigns.find(character) != std::string_view::npos;
  };
  return !word.empty() && word.size() <= longest && std::ranges::all_of(word, is_allowed);
}

}  // namespace

bool is_dos_path(std::string_view path) {
  const std::vector<std::string> parts = absl::StrSplit(std::string(path), '/');
  return path.size() <= kLongestDosPath && std::ranges::all_of(parts, [](absl::string_view part) {
           const std::size_t dot = part.find('.');
           return is_dos_word(part.substr(0, dot), 8) &&
                  (dot == absl::string_view::npos || is_dos_word(part.substr(dot + 1), 3));
         });
}

absl::Status Drive::add_folder(const std::string& folder, const std::string& name) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string path = entry->path();
    const std::string own = name + absl::AsciiStrToUpper(file_name_of(path));
    const bool is_file = is_regular_file(path);
    if (!is_dos_path(own) || !(is_file || is_folder(path))) continue;
    if (!sources_.emplace(own, is_file ? path : "").second) {
      return bad_input(cat(folder, " has two files that DOS would both call ", own));
    }
    size_ += is_file ? entry->file_size(error) : 0;
    if (size_ > kLargestDrive || sources_.size() > kMostDriveFiles) {
      return bad_input(
          "the program's folder has too much to copy at each reset; give the game a folder of its "
          "own, or set \"folder\": false for the program alone");
    }
    if (!is_file) LOCKSTEP_TRY(add_folder(path, own + "/"));
  }
  return error ? bad_input(cat(folder, ": ", error.message())) : absl::OkStatus();
}

absl::StatusOr<Drive> Drive::read(const std::string& folder, const std::string& program) {
  Drive drive;
  drive.program_ = file_name_of(program);
  if (!folder.empty()) {
    LOCKSTEP_TRY(drive.add_folder(folder, ""));
    drive.program_ =
        relative_path(path_in(real_path(folder_of(program)), drive.program_), real_path(folder));
    if (drive.program_.starts_with("../"))
      return bad_input(cat(folder, " does not hold ", program));
  }
  absl::AsciiStrToUpper(&drive.program_);
  if (!is_dos_path(drive.program_) ||
      !(drive.program_.ends_with(".COM") || drive.program_.ends_with(".EXE"))) {
    return bad_input(cat("DOS cannot run ", drive.program_, ": it needs a name of up to eight ",
                         "letters and digits, with .com or .exe"));
  }
  drive.sources_[drive.program_] = program;
  std::string listing;
  for (const auto& [name, source] : drive.sources_) {
    LOCKSTEP_ASSIGN(const Digest hash, source.empty() ? Digest{} : sha256_of_file(source));
    listing += cat(hash.hex(), "  ", name, "\n");
  }
  drive.hash_ = sha256(listing);
  return drive;
}

absl::Status Drive::copy_to(const std::string& folder) const {
  LOCKSTEP_TRY(create_folders(folder));
  for (const auto& [name, source] : sources_) {
    const std::string target = path_in(folder, name);
    std::error_code error;
    if (source.empty()) {
      LOCKSTEP_TRY(create_folders(target));
    } else if (fs::copy_file(source, target, fs::copy_options::skip_existing, error)) {
      // Files from a disc are read-only.
      fs::permissions(target, fs::perms::owner_write, fs::perm_options::add, error);
    }
    if (error) return bad_input(cat("cannot copy ", source, ": ", error.message()));
  }
  return absl::OkStatus();
}

}  // namespace lockstep::dos
