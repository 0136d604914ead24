#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// Patterns as a shell has them: *, ? and [...].
namespace lockstep {

[[nodiscard]] bool is_pattern(std::string_view text);
/// Here * also matches a slash.
[[nodiscard]] bool fits_pattern(const std::string& pattern, const std::string& text);
/// Whether the file's name, in any letter case, matches one of the patterns.
[[nodiscard]] bool is_file_of_type(std::span<const std::string> patterns, const std::string& path);
/// The files and folders whose paths match, sorted.
[[nodiscard]] std::vector<std::string> paths_matching(const std::string& pattern);
/// The regular files whose paths match, sorted.
[[nodiscard]] std::vector<std::string> files_matching(const std::string& pattern);

}  // namespace lockstep
