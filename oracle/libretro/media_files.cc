#include "oracle/libretro/media_files.h"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/os/file.h"
#include "base/text.h"
#include "base/text/text_source.h"

namespace lockstep {
namespace {

constexpr std::size_t kMaxMediaFileBytes = std::size_t{2} << 30;
constexpr std::string_view kSheets[] = {"cue", "toc", "ccd", "m3u", "gdi"};
constexpr std::string_view kArchives[] = {"zip", "7z"};

std::string extension_of(const std::string& path) {
  const std::string dotted = std::filesystem::path(path).extension();
  return absl::AsciiStrToLower(dotted.empty() ? dotted : dotted.substr(1));
}

bool is_sheet(std::string_view extension) { return std::ranges::count(kSheets, extension) > 0; }

// The words of a line, of which one in quotes may hold spaces.
std::vector<std::string> quoted_words(absl::string_view line) {
  std::vector<std::string> words;
  while (!(line = absl::StripLeadingAsciiWhitespace(line)).empty()) {
    const bool is_quoted = absl::ConsumePrefix(&line, "\"");
    const std::size_t end = std::min(line.find_first_of(is_quoted ? "\"" : " \t"), line.size());
    words.emplace_back(line.substr(0, end));
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  return words;
}

// Empty if the line names no file.
std::string file_named_in(absl::string_view line, const std::string& extension) {
  line = absl::StripAsciiWhitespace(line);
  if (extension == "m3u") return absl::StartsWith(line, "#") ? "" : std::string(line);
  const std::vector<std::string> words = quoted_words(line);
  if (extension == "gdi") return words.size() >= 6 ? words[4] : "";
  return words.size() >= 2 && absl::EndsWithIgnoreCase(words[0], "FILE") &&
                 !absl::EqualsIgnoreCase(words[0], "CDTEXTFILE")
             ? words[1]
             : "";
}

// A sheet that was written on Windows may have the case and the slashes wrong.
std::string find_beside(const std::string& folder, std::string name) {
  std::ranges::replace(name, '\\', '/');
  std::string path = path_in(folder, name);
  if (path_exists(path)) return path;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder_of(path), ignored)) {
    if (absl::EqualsIgnoreCase(entry.path().filename().string(), file_name_of(path))) {
      return entry.path();
    }
  }
  return path;
}

class MediaFinder {
 public:
  MediaFinder(const Media& main, const std::map<std::string, MediaRule>& rules)
      : main_(main), rules_(rules) {}

  absl::StatusOr<std::map<std::string, Media>> find() {
    LOCKSTEP_TRY(follow(file_name_of(main_.path), main_));
    for (const auto& [name, rule] : rules_) LOCKSTEP_TRY(add(name, "\"media_files\""));
    return std::move(files_);
  }

 private:
  absl::Status add(const std::string& name, const std::string& place) {
    if (files_.contains(name)) return absl::OkStatus();
    const std::filesystem::path normal = std::filesystem::path(name).lexically_normal();
    if (normal.is_absolute() || *normal.begin() == "..") {
      return bad_input(cat(place, ": ", excerpt(name, 200), " is not within the game's folder"));
    }
    Media& file = files_[name];
    file.path = find_beside(folder_of(main_.path), name);
    if (const auto listed = rules_.find(name); listed != rules_.end()) {
      MediaRule rule = listed->second;
      rule.places.insert(rule.places.begin(), file.path);
      if (std::ranges::any_of(rule.places, path_exists)) {
        LOCKSTEP_ASSIGN(file, find_media(rule, ""));
        return follow(name, file);
      }
    }
    absl::StatusOr<std::string> bytes = read_file(file.path, kMaxMediaFileBytes);
    if (!bytes.ok()) return at_place(place, bytes.status());
    file.bytes = *std::move(bytes);
    file.hash = sha256(file.bytes);
    return follow(name, file);
  }

  absl::Status follow(const std::string& name, const Media& file) {
    const std::string extension = extension_of(name);
    if (!is_sheet(extension)) return absl::OkStatus();
    const std::string stem = name.substr(0, name.size() - extension.size());
    for (const char* beside : {"img", "sub", "sbi"}) {
      const bool is_there = path_exists(find_beside(folder_of(main_.path), stem + beside));
      if (is_there) LOCKSTEP_TRY(add(stem + beside, file.path));
    }
    if (extension == "ccd") return absl::OkStatus();
    LOCKSTEP_ASSIGN(const std::string text, TextSource::decode(file.bytes, file.path));
    const std::string folder = name.substr(0, name.rfind('/') + 1);
    std::size_t number = 0;
    for (const absl::string_view line : absl::StrSplit(text, '\n')) {
      const std::string named = file_named_in(line, extension);
      ++number;
      if (named.empty()) continue;
      const std::string place = cat(file.path, ":", number);
      if (files_.size() > 999) return bad_input(cat(place, ": the game has too many files"));
      LOCKSTEP_TRY(add(named.starts_with('/') ? named : folder + named, place));
    }
    return absl::OkStatus();
  }

  const Media& main_;
  const std::map<std::string, MediaRule>& rules_;
  std::map<std::string, Media> files_;
};

}  // namespace

absl::StatusOr<std::map<std::string, Media>> find_media_files(
    const Media& main, const std::map<std::string, MediaRule>& rules) {
  return MediaFinder(main, rules).find();
}

std::string name_for_core(const std::string& path, std::string_view extensions, bool keeps_name) {
  const std::vector<std::string> known = absl::StrSplit(std::string(extensions), '|');
  const std::string own = extension_of(path);
  // An arcade core knows a game by its archive's name. Nothing but a sheet may be named like one.
  if (is_sheet(own) || std::ranges::count(kArchives, own) > 0) return file_name_of(path);
  const bool is_known = std::ranges::count(known, own) > 0 || is_sheet(known.front());
  if (keeps_name) {
    return file_name_of(path) + (is_known || known.front().empty() ? "" : "." + known.front());
  }
  return "game." + (is_known ? own : known.front());
}

}  // namespace lockstep
