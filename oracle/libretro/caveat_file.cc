#include "oracle/libretro/caveat_file.h"

#include <vector>

#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/check.h"
#include "base/os/file.h"
#include "base/text.h"

namespace lockstep {

void CaveatFile::set(const std::string& topic, Caveat::Kind kind, const std::string& text) {
  Caveat& caveat = caveats_[topic];
  if (caveat.text == text) return;
  caveat = {kind, text};
  std::string lines;
  for (const auto& [name, kept] : caveats_) {
    if (kept.text.empty()) continue;
    lines += cat(name, "\t", static_cast<int>(kept.kind), "\t", printable(kept.text), "\n");
  }
  LOCKSTEP_CHECK(write_file(path_, lines).ok());
}

void CaveatFile::read_into(ByTopic& caveats) const {
  const std::string lines = read_file(path_).value_or("");
  for (const absl::string_view line : absl::StrSplit(lines, '\n')) {
    const std::vector<std::string> parts = absl::StrSplit(line, '\t');
    if (parts.size() != 3) continue;
    caveats.emplace(parts[0], Caveat{static_cast<Caveat::Kind>(parts[1][0] - '0'), parts[2]});
  }
}

}  // namespace lockstep
