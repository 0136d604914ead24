#include "oracle/libretro/setup.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/json_document.h"
#include "base/json_writer.h"
#include "base/os/file.h"
#include "base/os/pattern.h"
#include "base/text.h"
#include "canonical/file_hash.h"
#include "oracle/libretro/media_files.h"

namespace lockstep {
namespace {

std::vector<std::string> core_folders() {
  std::vector<std::string> folders;
  if (const char* chosen = std::getenv("LOCKSTEP_CORE_PATH")) {
    folders = absl::StrSplit(chosen, ':', absl::SkipEmpty());
  }
  std::ranges::move(paths_matching("/usr/lib/*-linux-*/libretro"), std::back_inserter(folders));
  folders.insert(folders.end(),
                 {"/usr/lib/libretro", "/usr/lib64/libretro", "/usr/local/lib/libretro"});
  if (const char* home = std::getenv("HOME"))
    folders.push_back(cat(home, "/.config/retroarch/cores"));
  return folders;
}

absl::StatusOr<std::string> find_core(const LibretroProfile& profile) {
  const std::string& core = profile.core;
  if (core.find('/') != std::string::npos || core.ends_with(".so")) {
    const std::string path = path_in(folder_of(profile.path), core);
    if (path_exists(path)) return absolute_path(path);
    return bad_input(cat(profile.core_place, ": the core ", path, " does not exist"));
  }
  const std::string file = core + "_libretro.so";
  const std::vector<std::string> folders = core_folders();
  for (const std::string& folder : folders) {
    if (path_exists(path_in(folder, file))) return absolute_path(path_in(folder, file));
  }
  const std::string package = absl::StrReplaceAll(core, {{"mednafen", "beetle"}, {"_", "-"}});
  return bad_input(cat(profile.core_place, ": the core ", file, " is not in ", join(folders, ", "),
                       "; install it (Debian: libretro-", package,
                       ") or name its folder in LOCKSTEP_CORE_PATH"));
}

// stable-retro keeps its states compressed with gzip.
absl::StatusOr<Media> read_start_state(const std::string& path) {
  gzFile file = gzopen(path.c_str(), "rb");
  if (file == nullptr) return errno_failure(path);
  std::string bytes;
  std::array<char, 1 << 16> buffer;
  for (int size = 1; size > 0 && bytes.size() <= kMaxWholeFileBytes;) {
    size = gzread(file, buffer.data(), buffer.size());
    bytes.append(buffer.data(), std::max(size, 0));
  }
  int error = Z_OK;
  gzerror(file, &error);
  gzclose(file);
  if (error != Z_OK || bytes.empty() || bytes.size() > kMaxWholeFileBytes) {
    return bad_input(cat(path, ": this start state is empty, damaged or too large"));
  }
  const Digest hash = sha256(bytes);
  return Media{path, std::move(bytes), hash};
}

void write_hashes(std::string_view key, const std::map<std::string, Media>& files,
                  JsonWriter& json) {
  if (files.empty()) return;
  json.key(key).begin_object();
  for (const auto& [name, file] : files) json.field(name, file.hash.hex());
  json.end_object();
}

}  // namespace

absl::StatusOr<LibretroSetup> LibretroSetup::load(const std::string& profile_path,
                                                  const std::string& media) {
  LibretroSetup setup;
  LOCKSTEP_ASSIGN(setup.profile, LibretroProfile::load(profile_path));
  LOCKSTEP_ASSIGN(setup.core_path, find_core(setup.profile));
  LOCKSTEP_ASSIGN(setup.core_hash, sha256_of_file(setup.core_path));
  LOCKSTEP_ASSIGN(setup.media, find_media(setup.profile.media, media));
  LOCKSTEP_ASSIGN(setup.media_files, find_media_files(setup.media, setup.profile.media_files));
  for (const auto& [name, rule] : setup.profile.system_files) {
    const bool is_there = std::any_of(rule.places.begin(), rule.places.end(), path_exists);
    absl::StatusOr<Media> file =
        is_there ? find_media(rule, "") : bad_input("it is in none of its \"places\"");
    if (!file.ok()) return at_place(cat(profile_path, ": system file ", name), file.status());
    setup.system_files[name] = *std::move(file);
  }
  for (const LibretroScenario& scenario : setup.profile.scenarios) {
    if (scenario.state_path.empty()) continue;
    LOCKSTEP_ASSIGN(setup.start_states[scenario.name], read_start_state(scenario.state_path));
  }
  return setup;
}

absl::StatusOr<std::string> read_scenario_state(const std::string& path) {
  LOCKSTEP_ASSIGN(const JsonDocument document, JsonDocument::load(path));
  const JsonNode root = document.root();
  root.format_version(1);
  root.allow_only({"version", "comment", "state_base64"});
  std::string state;
  if (!absl::Base64Unescape(root["state_base64"].string(), &state)) {
    root["state_base64"].fail("expected base64");
  }
  LOCKSTEP_TRY(document.status());
  return state;
}

std::string LibretroSetup::provenance() const {
  JsonWriter json;
  json.begin_object().key("core").begin_object();
  json.field("name", file_name_of(core_path)).field("sha256", core_hash.hex()).end_object();
  json.key("media").raw(media.provenance_json());
  write_hashes("media_files", media_files, json);
  if (!profile.options.empty()) {
    json.key("options").begin_object();
    for (const auto& [name, option] : profile.options) json.field(name, option.value);
    json.end_object();
  }
  write_hashes("start_states", start_states, json);
  write_hashes("system_files", system_files, json);
  return json.end_object().take();
}

}  // namespace lockstep
