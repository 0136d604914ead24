#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "oracle/protocol.h"

namespace lockstep {

struct MovieFrame {
  enum class Console : std::uint8_t { none, reset, power };

  [[nodiscard]] bool holds_the_same(const MovieFrame& other) const {
    return held == other.held && axes == other.axes;
  }
  /// An axis at 0 is left out.
  void move(const std::string& axis, int position);

  std::uint64_t held = 0;  ///< A bit for each of Movie::buttons.
  Console console = Console::none;
  std::map<std::string, int> axes;  ///< As `press` names and counts them.
};

/// A button that a file has a place for. It gets a bit of its own when it is first pressed.
struct MovieButton {
  std::string name;
  std::optional<unsigned> bit;
};

/// The input of every video frame, or of every tick of a program that is no console.
struct Movie {
  static constexpr std::int64_t kMaxFrameOffset = 1'000'000;

  /// Reads any format of docs/movies.md, told apart by content. A movie that uses what no command
  /// can say is bad input.
  static absl::StatusOr<Movie> load(const std::string& path);

  [[nodiscard]] std::size_t size() const { return idle ? commands.size() : frames.size(); }
  /// The command that plays one frame.
  [[nodiscard]] Command command(std::size_t frame) const;
  /// One `press` of a frame's buttons, for one of `unit`: "frames" or "ticks".
  [[nodiscard]] Command press(const MovieFrame& frame, std::string_view unit = "frames") const;

  /// Makes frame N play as frame N + offset, by adding idle frames or dropping the first ones.
  absl::Status shift(std::int64_t offset);
  /// Bad input unless the movie was made on this ROM. A movie that does not say gets a note.
  absl::Status check_rom(std::string_view rom, const std::string& given_name);

  absl::Status hold(MovieButton& button, MovieFrame& frame);
  /// Lists the buttons pad by pad in one order, whatever the format.
  void sort_buttons();
  /// Forgets the aim of a light gun that is never fired, and of a stylus that is lifted.
  void drop_idle_aim();
  /// Adds "PATH TEXT" to the notes, once.
  void add_note(std::string_view text);

  std::string path;
  std::string format;
  std::string system;  ///< As a libretro profile names it; empty if there is no such name.
  std::string rom_name;
  std::string rom_checksum;  ///< Raw bytes; the length tells the algorithm. May be empty.
  /// For a format that copies part of the ROM's own header in place of a checksum.
  std::function<bool(std::string_view rom)> fits_rom;

  std::string starts_from;  ///< As in "a save state (Core.bin)"; empty for power-on.
  std::string core_state;   ///< That state, if it is a libretro core's.
  /// The names that a game may have for the scenario, and the settings that follow the name.
  std::vector<std::string> scenario_names;
  std::string scenario_settings;

  std::vector<std::string> buttons;
  std::vector<MovieFrame> frames;
  /// Its axes are an N64's own numbers, rightwards and upwards, and are written as "stick".
  bool has_raw_stick = false;
  bool counts_polls = false;  ///< A frame stands for one reading of the pad, however long it takes.

  /// For a program that is no console: a command with no input, and the commands of all frames.
  std::optional<Command> idle;
  std::vector<Command> commands;

  std::vector<std::string> notes;  ///< What a user should know, as sentences.
};

/// The name that `press` has for a button of a pad, counted from 0.
[[nodiscard]] std::string pad_button_name(unsigned pad, std::string_view button);
/// The reverse.
[[nodiscard]] std::pair<unsigned, std::string_view> split_button_name(std::string_view name);

}  // namespace lockstep
