#include "replay/movie/formats/fm2.h"

#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "base/text.h"
#include "canonical/sha256.h"
#include "replay/movie/formats/readers.h"
#include "replay/movie/rom_checksum.h"

namespace lockstep {
namespace {

constexpr std::string_view kPadLetters = "RLDUTSBA";
constexpr unsigned kFm2Pads = 4;
constexpr std::uint64_t kSecondPadsStart = 0x0800;
constexpr std::size_t kZapperBytes = 12;
constexpr std::string_view kZapperButtons[] = {"trigger", "offscreen"};

absl::StatusOr<MovieFrame::Console> console_action(std::uint64_t bits) {
  using enum MovieFrame::Console;
  if (bits <= 3) return (bits & 2) != 0 ? power : bits == 1 ? reset : none;
  return bad_input(cat("the movie uses ",
                       bits >= 128        ? cat("the unknown command ", bits)
                       : (bits & 12) != 0 ? "the disk drive"
                       : (bits & 48) != 0 ? "a coin slot"
                                          : "the service button",
                       ", which is not supported"));
}

class Fm2Reader {
 public:
  Fm2Reader(std::string_view bytes, Movie& movie)
      : bytes_(bytes), name_(movie.path), lines_(bytes, movie.path), movie_(movie) {}

  absl::Status read() {
    movie_.format = "fm2";
    movie_.system = "nes";
    for (unsigned pad = 0; pad < kFm2Pads; ++pad) {
      for (const auto button : kFm2Buttons) movie_.buttons.push_back(pad_button_name(pad, button));
    }
    lines_.next();
    do {
      LOCKSTEP_TRY(read_setting());
    } while (lines_.next() && !lines_.line().starts_with('|'));
    if (!lines_.line().empty()) LOCKSTEP_TRY(is_binary_ ? read_binary_log() : read_text_log());
    if (length_ && wants_more()) {
      return bad_input(cat(name_, ": offset ", bytes_.size(), ": the movie is cut off: expected ",
                           counted(*length_, "frame"), ", found ", movie_.frames.size()));
    }
    return absl::OkStatus();
  }

 private:
  [[nodiscard]] bool wants_more() const { return !length_ || movie_.frames.size() < *length_; }

  // The Famicom's second pad has a microphone in place of Start.
  [[nodiscard]] bool uses_microphone(const MovieFrame& frame) const {
    return has_microphone_ && (frame.held & kSecondPadsStart) != 0;
  }

  absl::Status read_setting() {
    const std::string_view key = lines_.key();
    const std::string_view value = lines_.value();
    if (key == "romFilename") movie_.rom_name = value;
    if (key == "romChecksum") {
      movie_.rom_checksum = parse_checksum(value);
      if (movie_.rom_checksum.empty()) return lines_.error(value, "expected an MD5");
    }
    if ((key == "savestate" || key == "saveram") && !value.empty()) {
      movie_.starts_from = key == "saveram" ? "saved RAM" : "a save state of FCEUX";
    }
    for (const char* numeric : {"version", "binary", "length", "fourscore", "microphone", "palFlag",
                                "port0", "port1", "port2", "RAMInitOption"}) {
      if (key == numeric && value != "-1") return read_number_setting(key, value);
    }
    return absl::OkStatus();
  }

  absl::Status read_number_setting(std::string_view key, std::string_view value) {
    const auto number = value == "true"    ? 1
                        : value == "false" ? 0
                                           : parse_integer<std::uint64_t>(value);
    if (!number) return lines_.error(value, cat("expected a number, found ", excerpt(value, 40)));
    if (key == "version" && number != 3) {
      return lines_.error(value, cat("expected FM2 version 3, found ", *number));
    }
    if (key == "microphone") has_microphone_ = number != 0;
    if (key == "port2" && number != 0) note_idle_device("a device in the expansion port", movie_);
    if (key == "port0" || key == "port1") {
      if (number > 2)
        return lines_.error(unplayable(cat("an unknown device (", lines_.line(), ")")));
      has_pad_[key.back() - '0'] = number == 1;
      has_zapper_[key.back() - '0'] = number == 2;
    }
    if (key == "palFlag" && number != 0) movie_.add_note(kPalNote);
    if (key == "RAMInitOption" && (number == 1 || number == 3)) {
      movie_.notes.push_back(
          cat(name_, " asks for power-on RAM that is ", number == 1 ? "all 0xFF" : "random", " (",
              lines_.line(), "): ",
              number == 1 ? "the core must be set to that too (nestopia_ram_power_state)"
                          : "a game that reads RAM before it writes it will go out of step"));
    }
    if (key == "binary") is_binary_ = number != 0;
    if (key == "fourscore") has_four_pads_ = number != 0;
    if (key == "length") length_ = number;
    return absl::OkStatus();
  }

  absl::Status read_text_log() {
    for (bool has_line = true; has_line && wants_more(); has_line = lines_.next()) {
      // Editors add subtitles and comments after the log.
      if (lines_.key() != "comment" && lines_.key() != "subtitle") LOCKSTEP_TRY(read_row());
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::string_view> take_field(std::string_view& rest) const {
    const std::size_t end = rest.find('|', 1);
    if (!rest.starts_with('|') || end == std::string_view::npos) {
      return lines_.error(rest, "expected a field between two bars, as in |0|R......A|||");
    }
    const std::string_view field = rest.substr(1, end - 1);
    rest.remove_prefix(end);
    return field;
  }

  absl::Status aim_zapper(unsigned pad, int x, int y, unsigned buttons, MovieFrame& frame) {
    frame.move(pad_button_name(pad, "gun_x"), x);
    frame.move(pad_button_name(pad, "gun_y"), y);
    // The second button shoots away from the screen.
    return PadBits(pad, kZapperButtons).hold((buttons & 2) != 0 ? 3 : buttons, frame, movie_);
  }

  // X, Y, the buttons, and two numbers that FCEUX keeps for itself.
  absl::Status read_zapper(unsigned pad, std::string_view field, MovieFrame& frame) {
    std::array<std::uint8_t, 3> numbers{};
    for (std::uint8_t& number : numbers) {
      field = trimmed(field);
      const std::string_view text = take_until(field, ' ');
      const auto parsed = parse_integer<std::uint8_t>(text);
      if (!parsed) return lines_.error(text, "expected the Zapper's X, Y and button, as numbers");
      number = *parsed;
    }
    return aim_zapper(pad, numbers[0], numbers[1], numbers[2], frame);
  }

  absl::Status read_row() {
    std::string_view rest = lines_.line();
    LOCKSTEP_ASSIGN(const std::string_view command, take_field(rest));
    const std::optional<std::uint64_t> bits = parse_integer<std::uint64_t>(command);
    if (!bits) return lines_.error(command, "expected the frame's command, a number");
    const auto console = console_action(*bits);
    if (!console.ok()) return lines_.error(command, message_of(console.status()));
    MovieFrame frame{.console = *console};
    for (unsigned pad = 0; pad < (has_four_pads_ ? kFm2Pads : 2); ++pad) {
      LOCKSTEP_ASSIGN(const std::string_view field, take_field(rest));
      if (!has_four_pads_ && has_zapper_[pad]) {
        LOCKSTEP_TRY(read_zapper(pad, field, frame));
        continue;
      }
      const bool is_there = has_four_pads_ || has_pad_[pad].value_or(!field.empty());
      if (pad > 0 && field == (is_there ? "" : "........")) {
        movie_.add_note("has rows with an idle pad more or fewer than its header says");
      } else if (field.size() != (is_there ? kPadLetters.size() : 0)) {
        return lines_.error(field, cat("expected ", is_there ? "8" : "no", " buttons in port ", pad,
                                       ", found ", field.size()));
      }
      for (std::size_t at = 0; at < field.size(); ++at) {
        if (field[at] != '.' && field[at] != ' ') frame.held |= 0x80ULL >> at << 8 * pad;
      }
    }
    if (rest != "|" && rest != "||") return lines_.error(rest, "expected the end of the frame");
    if (uses_microphone(frame)) return lines_.error(unplayable("the microphone"));
    movie_.frames.push_back(frame);
    return absl::OkStatus();
  }

  [[nodiscard]] std::size_t bytes_in_port(unsigned pad) const {
    if (has_four_pads_) return 1;
    return pad >= 2 ? 0 : has_zapper_[pad] ? kZapperBytes : has_pad_[pad].value_or(false) ? 1 : 0;
  }

  absl::StatusOr<MovieFrame> read_binary_frame(std::string_view& rest) {
    LOCKSTEP_ASSIGN(const MovieFrame::Console console,
                    console_action(little_endian_at(rest, 0, 1)));
    MovieFrame frame{.console = console};
    rest.remove_prefix(1);
    for (unsigned pad = 0; pad < kFm2Pads; ++pad) {
      const std::size_t size = bytes_in_port(pad);
      if (rest.size() < size) return bad_input("the movie is cut off within a frame");
      if (size == kZapperBytes) {
        const auto byte = [&](std::size_t at) { return static_cast<std::uint8_t>(rest[at]); };
        LOCKSTEP_TRY(aim_zapper(pad, byte(0), byte(1), byte(2), frame));
      }
      if (size == 1) frame.held |= std::uint64_t{little_endian_at(rest, 0, 1)} << 8 * pad;
      rest.remove_prefix(size);
    }
    if (uses_microphone(frame)) return bad_input(unplayable("the microphone"));
    return frame;
  }

  absl::Status read_binary_log() {
    if (bytes_in_port(0) + bytes_in_port(1) == 0) {
      return lines_.error("the header puts no pad in port0 or port1");
    }
    std::string_view rest = bytes_.substr(lines_.line().data() - bytes_.data() + 1);
    while (!rest.empty() && wants_more()) {
      const std::size_t at = bytes_.size() - rest.size();
      const absl::StatusOr<MovieFrame> frame = read_binary_frame(rest);
      if (!frame.ok()) return error_at_offset(movie_, at, message_of(frame.status()));
      movie_.frames.push_back(*frame);
    }
    return absl::OkStatus();
  }

  std::string_view bytes_;
  std::string name_;
  TextLines lines_;
  Movie& movie_;
  bool is_binary_ = false;
  bool has_four_pads_ = false;
  bool has_microphone_ = false;
  std::array<bool, 2> has_zapper_{};
  std::array<std::optional<bool>, 2> has_pad_;
  std::optional<std::uint64_t> length_;
};

// Made of the content's hash, so that exporting twice gives the same bytes.
std::string guid_of(std::string_view content) {
  const std::string hex = absl::AsciiStrToUpper(sha256(content).hex());
  return cat(hex.substr(0, 8), "-", hex.substr(8, 4), "-", hex.substr(12, 4), "-",
             hex.substr(16, 4), "-", hex.substr(20, 12));
}

}  // namespace

absl::Status read_fm2(std::string_view bytes, Movie& movie) {
  return Fm2Reader(bytes, movie).read();
}

std::string write_fm2(const Movie& movie, const Fm2Console& console) {
  const bool has_four_pads = console.has_four_pads;
  std::string log;
  for (const MovieFrame& frame : movie.frames) {
    log += cat("|", static_cast<int>(frame.console), "|");
    for (unsigned pad = 0; pad < (has_four_pads ? kFm2Pads : 2); ++pad) {
      for (std::size_t at = 0; at < kPadLetters.size(); ++at) {
        log += (frame.held >> 8 * pad & 0x80U >> at) != 0 ? kPadLetters[at] : '.';
      }
      log += '|';
    }
    log += "|\n";
  }
  return cat(
      "version 3\nemuVersion 22020\nrerecordCount 0\npalFlag 0\nromFilename ",
      printable(movie.rom_name), "\nromChecksum base64:", absl::Base64Escape(movie.rom_checksum),
      "\nguid ", guid_of(movie.rom_checksum + log), "\nfourscore ", has_four_pads ? 1 : 0,
      "\nmicrophone 0\nport0 1\nport1 1\nport2 0\nFDS 0\nNewPPU 0\n", "RAMInitOption ",
      console.ram_starts_full ? 1 : 2, "\nRAMInitSeed 0\n", "comment exported by Lockstep\n", log);
}

}  // namespace lockstep
