#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "oracle/protocol.h"

namespace lockstep {

struct MovieFrame {
  enum class Console : std::uint8_t { none, reset, power };

  std::uint64_t held = 0;  ///< A bit for each of Movie::buttons.
  Console console = Console::none;
};

/// The input of every video frame from power-on.
struct Movie {
  static constexpr std::int64_t kMaxFrameOffset = 1'000'000;

  /// Reads an FM2 or a BK2, told apart by content. A movie that needs a saved state or any device
  /// but a pad is bad input.
  static absl::StatusOr<Movie> load(const std::string& path);

  /// Makes frame N play as frame N + offset, by adding idle frames or dropping the first ones.
  absl::Status shift(std::int64_t offset);
  /// Bad input unless the movie was made on this ROM. A movie that does not say gets a note.
  absl::Status check_rom(std::string_view rom, const std::string& given_name);
  /// One `press` of a frame's buttons, for one of `unit`: "frames" or "ticks".
  [[nodiscard]] Command press(const MovieFrame& frame, std::string_view unit = "frames") const;

  std::string path;
  std::string format;
  std::string rom_name;
  std::string rom_checksum;  ///< Raw bytes; the length tells the algorithm. May be empty.
  std::vector<std::string> buttons;
  std::vector<MovieFrame> frames;
  std::vector<std::string> notes;  ///< What a user should know, as sentences.
};

/// The name that `press` has for a button of a pad, counted from 0.
[[nodiscard]] std::string pad_button_name(unsigned pad, std::string_view button);

}  // namespace lockstep
