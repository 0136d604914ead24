#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "replay/movie/formats/readers.h"
#include "replay/movie/rom_checksum.h"

namespace lockstep {
namespace {

constexpr std::string_view kLtmMouseButtons[] = {"left", "middle", "right", "x1", "x2"};
constexpr std::string_view kLtmPadAxes[] = {"left_x",  "left_y",       "right_x",
                                            "right_y", "left_trigger", "right_trigger"};
constexpr std::string_view kLtmPadButtons[] = {"a",     "b",     "x",    "y",    "select",
                                               "guide", "start", "l3",   "r3",   "l",
                                               "r",     "up",    "down", "left", "right"};

// From X11's keysymdef.h.
constexpr std::pair<std::uint32_t, std::string_view> kKeysymNames[] = {{' ', "space"},
                                                                       {'\'', "quote"},
                                                                       {',', "comma"},
                                                                       {'-', "minus"},
                                                                       {'.', "period"},
                                                                       {'/', "slash"},
                                                                       {';', "semicolon"},
                                                                       {'=', "equals"},
                                                                       {'[', "left_bracket"},
                                                                       {'\\', "backslash"},
                                                                       {']', "right_bracket"},
                                                                       {'`', "backquote"},
                                                                       {0xFF08, "backspace"},
                                                                       {0xFF09, "tab"},
                                                                       {0xFF0D, "enter"},
                                                                       {0xFF13, "pause"},
                                                                       {0xFF1B, "escape"},
                                                                       {0xFF50, "home"},
                                                                       {0xFF51, "left"},
                                                                       {0xFF52, "up"},
                                                                       {0xFF53, "right"},
                                                                       {0xFF54, "down"},
                                                                       {0xFF55, "page_up"},
                                                                       {0xFF56, "page_down"},
                                                                       {0xFF57, "end"},
                                                                       {0xFF63, "insert"},
                                                                       {0xFF8D, "keypad_enter"},
                                                                       {0xFFE1, "shift"},
                                                                       {0xFFE2, "right_shift"},
                                                                       {0xFFE3, "ctrl"},
                                                                       {0xFFE4, "right_ctrl"},
                                                                       {0xFFE5, "caps_lock"},
                                                                       {0xFFE9, "alt"},
                                                                       {0xFFEA, "right_alt"},
                                                                       {0xFFFF, "delete"},
                                                                       {0xFF14, "scroll_lock"},
                                                                       {0xFF7F, "num_lock"},
                                                                       {0xFFAA, "keypad_multiply"},
                                                                       {0xFFAB, "keypad_plus"},
                                                                       {0xFFAD, "keypad_minus"},
                                                                       {0xFFAE, "keypad_period"},
                                                                       {0xFFAF, "keypad_divide"}};

std::string key_of_keysym(std::uint32_t keysym) {
  if (keysym < 0x80 && absl::ascii_isalnum(keysym)) return {absl::ascii_tolower(keysym)};
  if (keysym >= 0xFFBE && keysym <= 0xFFC9) return cat("f", keysym - 0xFFBD);
  if (keysym >= 0xFFB0 && keysym <= 0xFFB9) return cat("keypad_", keysym - 0xFFB0);
  for (const auto& [known, name] : kKeysymNames) {
    if (known == keysym) return std::string(name);
  }
  return absl::StrFormat("keysym_%x", keysym);
}

struct LtmFrame {
  [[nodiscard]] Command command() {
    JsonWriter json;
    json.begin_object();
    if (!mouse_buttons.empty()) json.field("buttons", mouse_buttons);
    if (pointer && is_relative) json.field("dx", pointer->first).field("dy", pointer->second);
    std::ranges::sort(keys);
    json.field("keys", keys);
    if (!pad_buttons.empty()) json.field("pad", pad_buttons);
    if (!axes.empty()) {
      json.key("pad_axes").begin_object();
      for (const auto& [name, value] : axes) json.field(name, value);
      json.end_object();
    }
    json.field("ticks", 1);
    if (wheel != 0) json.field("wheel", wheel);
    if (pointer && !is_relative) json.field("x", pointer->first).field("y", pointer->second);
    return {"input", json.end_object().take()};
  }

  std::vector<std::string> keys;
  std::optional<std::pair<int, int>> pointer;
  bool is_relative = false;
  int wheel = 0;
  std::vector<std::string_view> mouse_buttons;
  std::vector<std::string> pad_buttons;
  std::map<std::string, int> axes;
};

class LtmReader {
 public:
  LtmReader(std::string_view inputs, Movie& movie)
      : lines_(inputs, movie.path + ": inputs"), movie_(movie) {}

  absl::Status read(std::string_view config) {
    LOCKSTEP_TRY(read_config({config, movie_.path + ": config.ini"}));
    movie_.idle = LtmFrame().command();
    while (lines_.next()) {
      if (!lines_.line().starts_with('|')) continue;
      frame_ = {};
      LOCKSTEP_TRY(read_row(lines_.line().substr(1)));
      movie_.commands.push_back(frame_.command());
    }
    if (frame_count_ != 0 && movie_.commands.size() > frame_count_) {
      movie_.add_note(
          cat("has more rows than its frame_count of ", frame_count_, "; all are played"));
    }
    if (movie_.commands.size() >= frame_count_) return absl::OkStatus();
    return lines_.error(cat("the movie is cut off: expected ", counted(frame_count_, "frame"),
                            ", found ", movie_.commands.size()));
  }

 private:
  absl::Status read_config(TextLines lines) {
    while (lines.next()) {
      std::string_view rest = lines.line();
      const std::string_view key = trimmed(take_until(rest, '='));
      const std::string_view value = trimmed(take_until(rest, ';'));
      if (key == "game_name") movie_.rom_name = value;
      if (key == "md5") movie_.rom_checksum = parse_checksum(value);
      if (key == "mouse_support") has_mouse_ = value == "true";
      if (key == "keyboard_support") has_keyboard_ = value == "true";
      if (key != "frame_count" && key != "nb_controllers") continue;
      const auto number = parse_integer<unsigned>(value);
      if (!number) return lines.error(value, cat("expected a number, found ", excerpt(value, 40)));
      (key == "frame_count" ? frame_count_ : pad_count_) = *number;
    }
    return absl::OkStatus();
  }

  // Before libTAS 1.4 the sections had no letters, and the settings told which there were.
  [[nodiscard]] std::string untagged_layout() const {
    return cat(has_keyboard_ ? "K" : "", has_mouse_ ? "M" : "",
               std::string(std::min(pad_count_, 4U), 'C'), "FT");
  }

  absl::Status read_row(std::string_view rest) {
    const bool has_tags = !rest.empty() && absl::ascii_isupper(rest[0]);
    const std::string layout = untagged_layout();
    unsigned next_pad = 0;
    for (std::size_t index = 0; !rest.empty(); ++index) {
      std::string_view section = take_until(rest, '|');
      if (section.empty()) continue;
      const char tag = has_tags ? section[0] : index < layout.size() ? layout[index] : '?';
      const std::string_view whole = section;
      if (has_tags) section.remove_prefix(1);
      if (tag == 'K') {
        LOCKSTEP_TRY(read_keys(section));
      } else if (tag == 'M') {
        LOCKSTEP_TRY(read_mouse(section));
      } else if (tag == 'C' && !has_tags) {
        LOCKSTEP_TRY(read_pad(next_pad++, section));
      } else if (tag == 'C' && !section.empty() && section[0] >= '1' && section[0] <= '4') {
        LOCKSTEP_TRY(read_pad(section[0] - '1', section.substr(1)));
      } else if (tag == 'F' && section.find('R') < section.size()) {
        return lines_.error(whole, unplayable("a restart of the program"));
      } else if (tag == 'F') {
        if (section.find_first_not_of('.') < section.size()) {
          movie_.add_note("plugs a pad in or out, or changes the focus; that is left out");
        }
      } else if (tag == 'T' || tag == 'D') {
        movie_.add_note("changes the frame rate or the clock as it plays; that is left out");
      } else {
        return lines_.error(whole,
                            unplayable(tag == 'E' ? "several events within a frame"
                                                  : cat("the section '", excerpt(whole, 20), "'")));
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<int> take_number(std::string_view& rest) const {
    const std::string_view text = take_until(rest, ':');
    if (const auto number = parse_integer<int>(text)) return *number;
    return lines_.error(text, cat("expected a number, found '", excerpt(text, 40), "'"));
  }

  absl::Status read_keys(std::string_view rest) {
    while (!rest.empty()) {
      const std::string_view text = take_until(rest, ':');
      const auto keysym = parse_integer<std::uint32_t>(text, 16);
      if (!keysym)
        return lines_.error(text, cat("expected a key in hex, found '", excerpt(text, 40), "'"));
      if (*keysym != 0) frame_.keys.push_back(key_of_keysym(*keysym));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::string_view> take_marks(std::string_view& rest, std::size_t count) const {
    const std::string_view marks = take_until(rest, ':');
    if (marks.size() == count) return marks;
    return lines_.error(marks, cat("expected ", count, " buttons, found ", marks.size()));
  }

  // "202:264:A:1....:0", of which early versions lack the mode and the wheel.
  absl::Status read_mouse(std::string_view rest) {
    LOCKSTEP_ASSIGN(const int x, take_number(rest));
    LOCKSTEP_ASSIGN(const int y, take_number(rest));
    if (rest.starts_with("A:") || rest.starts_with("R:"))
      frame_.is_relative = take_until(rest, ':') == "R";
    LOCKSTEP_ASSIGN(const std::string_view marks, take_marks(rest, std::size(kLtmMouseButtons)));
    for (std::size_t at = 0; at < marks.size(); ++at) {
      if (marks[at] != '.') frame_.mouse_buttons.push_back(kLtmMouseButtons[at]);
    }
    if (!rest.empty()) {
      LOCKSTEP_ASSIGN(frame_.wheel, take_number(rest));
    }
    // A game that is played by keys alone is never told of a pointer.
    has_moved_ = has_moved_ || x != 0 || y != 0 || !frame_.mouse_buttons.empty();
    if (has_moved_) frame_.pointer.emplace(x, y);
    return absl::OkStatus();
  }

  absl::Status read_pad(unsigned pad, std::string_view rest) {
    for (const std::string_view axis : kLtmPadAxes) {
      LOCKSTEP_ASSIGN(const int value, take_number(rest));
      if (value != 0) frame_.axes[pad_button_name(pad, axis)] = value;
    }
    LOCKSTEP_ASSIGN(const std::string_view marks, take_marks(rest, std::size(kLtmPadButtons)));
    for (std::size_t at = 0; at < marks.size(); ++at) {
      if (marks[at] != '.') frame_.pad_buttons.push_back(pad_button_name(pad, kLtmPadButtons[at]));
    }
    return absl::OkStatus();
  }

  TextLines lines_;
  Movie& movie_;
  LtmFrame frame_;
  unsigned frame_count_ = 0;
  unsigned pad_count_ = 0;
  bool has_keyboard_ = true;
  bool has_mouse_ = false;
  bool has_moved_ = false;
};

}  // namespace

absl::Status read_ltm(std::string_view bytes, Movie& movie) {
  movie.format = "ltm";
  LOCKSTEP_ASSIGN(const MovieArchive tar,
                  MovieArchive::open(MovieArchive::Kind::tar, bytes, movie.path));
  if (!tar.has("inputs")) {
    return bad_input(cat(movie.path, ": not a movie: a tar file without libTAS's \"inputs\""));
  }
  LOCKSTEP_ASSIGN(const std::string inputs, tar.read_text("inputs"));
  LOCKSTEP_ASSIGN(const std::string config, tar.read_optional_text("config.ini"));
  return LtmReader(inputs, movie).read(config);
}

}  // namespace lockstep
