#include "report/stale_report.h"

#include <cstdio>
#include <filesystem>
#include <fstream>

#include "base/os/file.h"

namespace lockstep {

absl::Status remove_stale_report(const std::string& path) {
  if (!is_regular_file(path)) return absl::OkStatus();
  std::string start(1024, '\0');
  std::ifstream(path).read(start.data(), static_cast<std::streamsize>(start.size()));
  const bool is_report = start.find("<testsuite name=\"lockstep ") != std::string::npos ||
                         start.find("<title>Lockstep report</title>") != std::string::npos;
  if (!is_report) return absl::OkStatus();
  // The target of a link is emptied, as it is the target that the new report will replace. So is a
  // file in a folder that cannot be written.
  const bool was_emptied = std::ofstream(path).good();
  if (std::filesystem::is_symlink(path) && was_emptied) return absl::OkStatus();
  return std::remove(path.c_str()) == 0 || was_emptied ? absl::OkStatus() : errno_failure(path);
}

}  // namespace lockstep
