#include "oracle/target/wine/prefix.h"

#include <cstdlib>
#include <filesystem>
#include <mutex>

#include "base/cat.h"
#include "base/os/file.h"
#include "base/os/ipc/process.h"
#include "base/text.h"
#include "canonical/file_hash.h"

namespace lockstep::wine {
namespace {

namespace fs = std::filesystem;

constexpr int kPrefixVersion = 1;
// It names only Wine's own fonts, which Debian's Wine finds in no other way. Without any, a text
// field crashes; and reading all the machine's would slow each start.
constexpr char kFontSettings[] = "fonts.conf";
constexpr char kOwnFonts[] = "<fontconfig><dir>/usr/share/wine/fonts</dir></fontconfig>";
constexpr std::chrono::minutes kTimeToMakePrefix{20};

// $1 is the loader. Neither a display nor a sound card is used.
constexpr char kMakePrefix[] = R"(set -e
"$1" reg add 'HKCU\Software\Wine\Drivers' /v Graphics /d null /f
"$1" reg add 'HKCU\Software\Wine\Drivers' /v Audio /d '' /f
"$WINESERVER" -w)";

absl::StatusOr<std::string> cache_folder() {
  const char* const cache = std::getenv("XDG_CACHE_HOME");
  const char* const home = std::getenv("HOME");
  if (cache != nullptr && *cache == '/') return path_in(cache, "lockstep/wine");
  if (home != nullptr && *home == '/') return path_in(home, ".cache/lockstep/wine");
  return bad_input("set HOME or XDG_CACHE_HOME, so that Wine's prefix can be kept");
}

// It appears whole or not at all, and is never written to again.
absl::Status make_prefix(const Installation& wine, const std::string& path) {
  LOCKSTEP_TRY(create_folders(folder_of(path)));
  LOCKSTEP_ASSIGN(const TemporaryFolder work, TemporaryFolder::create(folder_of(path)));
  LOCKSTEP_ASSIGN(const TemporaryFolder home, TemporaryFolder::create());
  LOCKSTEP_TRY(write_file(path_in(home.path(), kFontSettings), kOwnFonts));
  const std::string made = path_in(work.path(), "prefix");
  ProcessOptions options{{"/bin/sh", "-c", kMakePrefix, "sh", wine.loader.path},
                         prefix_environment(wine, home.path()),
                         home.path()};
  options.environment.insert(options.environment.end(),
                             {"WINEPREFIX=" + made, "WINELOADERNOEXEC",
                              "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe="});
  LOCKSTEP_ASSIGN(const ProcessResult result, run_process(options, kTimeToMakePrefix));
  if (result.exit_status != 0) {
    return runtime_failure(cat("Wine could not make its prefix in ", folder_of(path), ":\n",
                               printable(result.error_tail, true)));
  }
  std::error_code error;
  for (fs::recursive_directory_iterator file(made, error), end; !error && file != end;
       file.increment(error)) {
    if (!file->is_symlink(error) && file->is_regular_file(error))
      fs::permissions(*file, fs::perms::owner_read, error);
  }
  if (!error) fs::rename(made, path, error);
  // Another Lockstep may have been quicker.
  return !error || is_folder(path) ? absl::OkStatus() : bad_input(cat(path, ": ", error.message()));
}

absl::StatusOr<std::string> cached_prefix(const Installation& wine) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  LOCKSTEP_ASSIGN(const std::string cache, cache_folder());
  LOCKSTEP_ASSIGN(const Digest build, sha256_of_file(path_in(wine.library_folder, "wineboot.exe")));
  const std::string path = path_in(cache, cat(kPrefixVersion, "-win", 8 * wine.loader.word_size,
                                              "-", build.hex().substr(0, 16)));
  if (!is_folder(path)) LOCKSTEP_TRY(make_prefix(wine, path));
  return path;
}

// Settings are copied. The rest is Windows' own code and data, which is large, and is only linked.
void copy_entry(const fs::directory_entry& entry, const fs::path& copy, std::error_code& error) {
  const fs::path ending = entry.path().extension();
  // Wine links "Documents" and its like to the user's own folders.
  if (entry.is_symlink(error) || entry.is_directory(error)) {
    fs::create_directory(copy, error);
  } else if (ending != ".ini" && ending != ".reg") {
    fs::create_symlink(entry.path(), copy, error);
  } else if (fs::copy_file(entry.path(), copy, error)) {
    fs::permissions(copy, fs::perms::owner_write, fs::perm_options::add, error);
  }
}

}  // namespace

absl::Status add_fresh_prefix(const Installation& wine, const std::string& folder) {
  LOCKSTEP_ASSIGN(const std::string cached, cached_prefix(wine));
  LOCKSTEP_TRY(write_file(path_in(folder, kFontSettings), kOwnFonts));
  std::error_code error;
  for (fs::recursive_directory_iterator entry(cached, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().string().substr(cached.size() + 1);
    // The others are the machine's drives and ports, and the way to the server that made it.
    if (!name.starts_with("drive_c") && !name.ends_with(".reg")) continue;
    copy_entry(*entry, path_in(folder, name), error);
    if (error) break;
  }
  if (!error) fs::create_directory(path_in(folder, "dosdevices"), error);
  if (!error) fs::create_symlink("../drive_c", path_in(folder, "dosdevices/c:"), error);
  return error ? bad_input(cat("cannot copy Wine's prefix ", cached, ": ", error.message()))
               : absl::OkStatus();
}

std::vector<std::string> prefix_environment(const Installation& wine, const std::string& folder) {
  // wineboot would start services for seconds, and winedbg would wait for a click after a crash.
  return {"WINEDLLOVERRIDES=mscoree,mshtml,wineboot.exe,winedbg.exe,winemenubuilder.exe=",
          "WINEPREFIX=" + folder,
          cat("WINEARCH=win", 8 * wine.loader.word_size),
          "WINELOADER=" + wine.loader.path,
          "WINELOADERNOEXEC=1",
          "WINESERVER=" + wine.server,
          "WINEDEBUG=-all,err+module,err+seh",
          "HOME=" + folder,
          "TMPDIR=" + folder,
          "FONTCONFIG_FILE=" + path_in(folder, kFontSettings),
          "USER=player",
          "TZ=UTC",
          "LC_ALL=C.UTF-8",
          "DISPLAY",
          "WAYLAND_DISPLAY",
          "XDG_RUNTIME_DIR",
          "XDG_CONFIG_HOME",
          "WINEDLLPATH",
          "WINEPATH"};
}

}  // namespace lockstep::wine
