#include "oracle/identity.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "absl/strings/str_split.h"
#include "base/os/file.h"
#include "canonical/file_hash.h"
#include "oracle/runtime.h"

namespace lockstep {
namespace {

// The profile, or the programs and scripts that a command names. Other files, such as a log, may
// change during a search.
std::vector<std::string> files_behind(const RuntimeTraits& traits) {
  if (traits.shell_line.empty()) return {traits.file};
  std::vector<std::string> words = absl::StrSplit(traits.shell_line, absl::ByAnyChar(" \t\"';|&"));
  std::erase_if(words, [](const std::string& word) {
    const auto ends_word = [&](const char* ending) { return word.ends_with(ending); };
    return ::access(word.c_str(), X_OK) != 0 &&
           std::ranges::none_of(
               std::array{".py", ".lua", ".js", ".rb", ".pl", ".sh", ".jar", ".so", ".exe"},
               ends_word);
  });
  return words;
}

}  // namespace

absl::StatusOr<std::string> code_identity(const Runtime& runtime) {
  std::string hashes;
  for (const std::string& path : files_behind(runtime.traits())) {
    if (!is_regular_file(path)) continue;
    LOCKSTEP_ASSIGN(const Digest hash, sha256_of_file(path));
    hashes += hash.hex();
  }
  return hashes;
}

}  // namespace lockstep
