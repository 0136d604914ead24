#include "replay/movie/fm2.h"

#include <charconv>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "base/text.h"
#include "canonical/sha256.h"
#include "replay/movie/rom_checksum.h"
#include "replay/movie/text_lines.h"

namespace lockstep {
namespace {

constexpr std::string_view kPadLetters = "RLDUTSBA";
constexpr unsigned kFm2Pads = 4;

std::optional<std::uint64_t> whole_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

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
  Fm2Reader(std::string_view bytes, const std::string& name)
      : bytes_(bytes), name_(name), lines_(bytes, name) {}

  absl::StatusOr<Movie> read() {
    movie_.format = "fm2";
    for (unsigned pad = 0; pad < kFm2Pads; ++pad) {
      for (const auto button : kFm2Buttons) movie_.buttons.push_back(pad_button_name(pad, button));
    }
    if (!lines_.next() || lines_.key() != "version") {
      return lines_.error("not a movie: an FM2 starts with \"version 3\", and a BK2 is a zip file");
    }
    do {
      LOCKSTEP_TRY(read_setting());
    } while (lines_.next() && !lines_.line().starts_with('|'));
    if (!lines_.line().empty()) LOCKSTEP_TRY(is_binary_ ? read_binary_log() : read_text_log());
    if (length_ && wants_more()) {
      return bad_input(cat(name_, ": offset ", bytes_.size(), ": the movie is cut off: expected ",
                           counted(*length_, "frame"), ", found ", movie_.frames.size()));
    }
    return std::move(movie_);
  }

 private:
  [[nodiscard]] bool wants_more() const { return !length_ || movie_.frames.size() < *length_; }

  absl::Status read_setting() {
    const std::string_view key = lines_.key();
    const std::string_view value = lines_.value();
    if (key == "romFilename") movie_.rom_name = value;
    if (key == "romChecksum") {
      movie_.rom_checksum = parse_checksum(value);
      if (movie_.rom_checksum.empty()) return lines_.error(value, "expected an MD5");
    }
    if ((key == "savestate" || key == "saveram") && !value.empty()) {
      return lines_.error(cat("the movie starts from a save state or from saved RAM (", key,
                              "), not from power-on"));
    }
    for (const char* numeric : {"version", "binary", "length", "fourscore", "microphone", "palFlag",
                                "port0", "port1", "port2", "RAMInitOption"}) {
      if (key == numeric && value != "-1") return read_number_setting(key, value);
    }
    return absl::OkStatus();
  }

  absl::Status read_number_setting(std::string_view key, std::string_view value) {
    const auto number = value == "true" ? 1 : value == "false" ? 0 : whole_number(value);
    if (!number) return lines_.error(value, cat("expected a number, found ", excerpt(value, 40)));
    const auto refuse = [&](std::string_view device) {
      return lines_.error(
          cat("the movie uses ", device, " (", lines_.line(), "); only pads are ", "supported"));
    };
    if (key == "version" && number != 3) {
      return lines_.error(value, cat("expected FM2 version 3, found ", *number));
    }
    if (key == "microphone" && number != 0) return refuse("the microphone");
    if (key == "port2" && number != 0) return refuse("a device in the expansion port");
    if (key == "port0" || key == "port1") {
      if (number > 1) return refuse(number == 2 ? "a Zapper light gun" : "an unknown device");
      has_pad_[key.back() - '0'] = number == 1;
    }
    if (key == "palFlag" && number != 0) {
      movie_.notes.push_back(cat(name_, " is a PAL movie: the core must be set to PAL too"));
    }
    if (key == "RAMInitOption" && (number == 1 || number == 3)) {
      movie_.notes.push_back(cat(
          name_, " asks for power-on RAM that is ", number == 1 ? "all 0xFF" : "random", " (",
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

  absl::Status read_row() {
    std::string_view rest = lines_.line();
    LOCKSTEP_ASSIGN(const std::string_view command, take_field(rest));
    const std::optional<std::uint64_t> bits = whole_number(command);
    if (!bits) return lines_.error(command, "expected the frame's command, a number");
    const auto console = console_action(*bits);
    if (!console.ok()) return lines_.error(command, message_of(console.status()));
    MovieFrame frame{.console = *console};
    for (unsigned pad = 0; pad < (has_four_pads_ ? kFm2Pads : 2); ++pad) {
      LOCKSTEP_ASSIGN(const std::string_view field, take_field(rest));
      const bool is_there = has_four_pads_ || has_pad_[pad].value_or(!field.empty());
      if (field.size() != (is_there ? kPadLetters.size() : 0)) {
        return lines_.error(field, cat("expected ", is_there ? "8" : "no", " buttons in port ", pad,
                                       ", found ", field.size()));
      }
      for (std::size_t at = 0; at < field.size(); ++at) {
        if (field[at] != '.' && field[at] != ' ') frame.held |= 0x80ULL >> at << 8 * pad;
      }
    }
    if (rest != "|" && rest != "||") return lines_.error(rest, "expected the end of the frame");
    movie_.frames.push_back(frame);
    return absl::OkStatus();
  }

  absl::Status read_binary_log() {
    std::vector<unsigned> pads;
    for (unsigned pad = 0; pad < kFm2Pads; ++pad) {
      if (has_four_pads_ || (pad < 2 && has_pad_[pad].value_or(false))) pads.push_back(pad);
    }
    if (pads.empty()) return lines_.error("the header puts no pad in port0 or port1");
    const auto byte = [&](std::size_t at) { return std::uint64_t{std::uint8_t(bytes_[at])}; };
    std::size_t at = lines_.line().data() - bytes_.data() + 1;
    while (at < bytes_.size() && wants_more()) {
      const auto console = bytes_.size() - at > pads.size()
                               ? console_action(byte(at))
                               : bad_input("the movie is cut off within a frame");
      if (!console.ok()) return at_place(cat(name_, ": offset ", at), console.status());
      MovieFrame frame{.console = *console};
      for (const unsigned pad : pads) frame.held |= byte(++at) << 8 * pad;
      movie_.frames.push_back(frame);
      ++at;
    }
    return absl::OkStatus();
  }

  std::string_view bytes_;
  std::string name_;
  MovieLines lines_;
  Movie movie_;
  bool is_binary_ = false;
  bool has_four_pads_ = false;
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

absl::StatusOr<Movie> read_fm2(std::string_view bytes, const std::string& name) {
  return Fm2Reader(bytes, name).read();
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
  return cat("version 3\nemuVersion 22020\nrerecordCount 0\npalFlag 0\nromFilename ",
             printable(movie.rom_name),
             "\nromChecksum base64:", absl::Base64Escape(movie.rom_checksum), "\nguid ",
             guid_of(movie.rom_checksum + log), "\nfourscore ", has_four_pads ? 1 : 0,
             "\nmicrophone 0\nport0 1\nport1 1\nport2 0\nFDS 0\nNewPPU 0\n",
             "RAMInitOption ", console.ram_starts_full ? 1 : 2, "\nRAMInitSeed 0\n",
             "comment exported by Lockstep\n", log);
}

}  // namespace lockstep
