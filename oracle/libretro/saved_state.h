#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep {

/// All that a Player needs to go on from a point.
struct SavedRun {
  std::uint64_t tick = 0;
  std::uint64_t frames_since_tick = 0;
  bool is_settled = false;
  std::string core;
  std::string core_before_pause;  ///< Empty unless lag frames were skipped.
};

/// As printable text, with a checksum that also covers `identity`.
[[nodiscard]] std::string encode_saved_run(const SavedRun& run, std::string_view identity);

/// Nothing if the text is damaged or was made under another identity. Some cores crash on a bad
/// state, so none may reach them.
[[nodiscard]] std::optional<SavedRun> decode_saved_run(const std::string& text,
                                                       std::string_view identity);

}  // namespace lockstep
