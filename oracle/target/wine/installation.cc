#include "oracle/target/wine/installation.h"

#include <cstdlib>
#include <vector>

#include "base/cat.h"
#include "base/os/file.h"

namespace lockstep::wine {
namespace {

// Debian's place comes first, since its /usr/bin/wine is a script.
std::vector<std::string> loader_folders() {
  std::vector<std::string> folders = {"/usr/lib/wine", "/usr/local/bin", "/opt/wine-stable/bin",
                                      "/usr/bin"};
  const char* const chosen = std::getenv("LOCKSTEP_WINE");
  if (chosen != nullptr && *chosen != 0) folders.insert(folders.begin(), absolute_path(chosen));
  return folders;
}

std::string first_file(const std::vector<std::string>& folders, const std::string& name) {
  for (const std::string& folder : folders) {
    if (is_regular_file(path_in(folder, name))) return path_in(folder, name);
  }
  return "";
}

}  // namespace

absl::StatusOr<Installation> Installation::find(std::size_t word_size) {
  const std::string processor = word_size == 8 ? "x86_64" : "i386";
  const std::vector<std::string> folders = loader_folders();
  for (const std::string& folder : folders) {
    const std::string path = path_in(folder, word_size == 8 ? "wine64" : "wine");
    const std::string above = folder_of(folder);
    const std::string ntdll =
        first_file({cat(above, "/", processor, "-linux-gnu"), above + "/lib64", above + "/lib"},
                   cat("wine/", processor, "-windows/ntdll.dll"));
    const std::string server = first_file(folders, "wineserver");
    if (!is_regular_file(path) || ntdll.empty() || server.empty()) continue;
    LOCKSTEP_ASSIGN(const std::string bytes, read_file(path));
    LOCKSTEP_ASSIGN(target::Module loader, target::Module::read(bytes, path));
    if (loader.is_elf && loader.word_size == word_size)
      return Installation{std::move(loader), server, folder_of(ntdll)};
  }
  return bad_input(
      cat("this is a ", 8 * word_size,
          "-bit program, and no Wine for those is installed; Debian has it in ",
          word_size == 8 ? "wine64" : "wine32:i386",
          ". For one in another place, set LOCKSTEP_WINE to the folder of its loader"));
}

}  // namespace lockstep::wine
