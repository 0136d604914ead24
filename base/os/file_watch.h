#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace lockstep {

/// The regular files that some work used.
struct UsedFiles {
  enum class Use : std::uint8_t {
    data,    ///< Read, and with no sign of being code.
    script,  ///< Read, and code by its name, its first bytes or the program that read it.
    binary,  ///< Run as a program, or loaded as a library.
  };

  /// By real path. What the work itself wrote is left out, unless it then ran it. Python's cached
  /// byte code stands as its source.
  std::map<std::string, Use> files;
  /// Why the list may lack some; empty if it is whole.
  std::string gap;
};

/// Runs `work` on a thread of its own, and notes the files that it and every process below it run,
/// load and read. It needs no privilege, and a debugger still works below it. The work must end the
/// processes that it starts. It is run even if it cannot be watched.
[[nodiscard]] UsedFiles watch_files(const std::function<void()>& work);

/// Whether a real path lies where the operating system keeps its programs and settings.
[[nodiscard]] bool is_system_file(const std::string& path);

/// The real paths of the other folders in which an interpreter on the PATH is installed, as by
/// pyenv, conda or nvm.
[[nodiscard]] std::vector<std::string> interpreter_installations();

/// The real paths of the libraries that this process has loaded.
[[nodiscard]] std::vector<std::string> own_libraries();

/// With every link followed; empty if there is no such file.
[[nodiscard]] std::string real_path(const std::string& path);

}  // namespace lockstep
