#include "base/os/pattern.h"

#include <fnmatch.h>
#include <glob.h>

#include <algorithm>

#include "base/os/file.h"

namespace lockstep {

bool is_pattern(std::string_view text) { return text.find_first_of("*?[") < text.size(); }

bool fits_pattern(const std::string& pattern, const std::string& text) {
  return ::fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

bool is_file_of_type(std::span<const std::string> patterns, const std::string& path) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return ::fnmatch(pattern.c_str(), file_name_of(path).c_str(), FNM_CASEFOLD) == 0;
  });
}

std::vector<std::string> paths_matching(const std::string& pattern) {
  glob_t found{};
  ::glob(pattern.c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  std::ranges::sort(paths);
  return paths;
}

std::vector<std::string> files_matching(const std::string& pattern) {
  std::vector<std::string> paths = paths_matching(pattern);
  std::erase_if(paths, [](const std::string& path) { return !is_regular_file(path); });
  return paths;
}

}  // namespace lockstep
