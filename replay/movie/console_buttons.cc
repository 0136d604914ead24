#include "replay/movie/console_buttons.h"

#include <algorithm>

#include "base/cat.h"

namespace lockstep {
namespace {

// CONSOLE:JOYPAD for each button whose names differ, from the cores' documents at
// docs.libretro.com.
constexpr std::pair<std::string_view, std::string_view> kJoypadButtons[] = {
    {"genesis", " a:y c:a x:l y:x z:r mode:select "},
    {"sms", " b1:b b2:a pause:start "},
    {"gamegear", " b1:b b2:a "},
    {"atari2600",
     " button:b reset:start left_difficulty_a:l left_difficulty_b:l2 right_difficulty_a:r "
     "right_difficulty_b:r2 "},
    {"pce", " b1:a b2:b b3:y b4:x b5:l b6:r run:start "},
    {"n64", " a:b b:y z:l2 "},
    {"psx", " cross:b circle:a square:y triangle:x l1:l r1:r "},
    {"wswan", " x1:up x2:right x3:down x4:left y1:r2 y2:r y3:l2 y4:l "},
    {"vb",
     " l_up:up l_down:down l_left:left l_right:right r_up:l2 r_left:r2 r_down:l3 r_right:r3 "},
};

}  // namespace

std::string joypad_button_for(std::string_view system, std::string_view button) {
  const auto [pad, name] = split_button_name(button);
  for (const auto& [known, pairs] : kJoypadButtons) {
    const std::size_t at = known == system ? pairs.find(cat(" ", name, ":")) : std::string::npos;
    if (at == std::string::npos) continue;
    const std::string_view rest = pairs.substr(at + name.size() + 2);
    return pad_button_name(pad, rest.substr(0, rest.find(' ')));
  }
  return std::string(button);
}

void to_libretro_sticks(Movie& movie) {
  constexpr int kReach = 80;  // What the cores make of a stick that is pushed all the way.
  movie.has_raw_stick = false;
  for (MovieFrame& frame : movie.frames) {
    for (auto& [axis, position] : frame.axes) {
      position = std::clamp(position, -kReach, kReach) *
                 (axis.ends_with('y') ? -INT16_MAX : INT16_MAX) / kReach;
    }
    for (std::size_t bit = 0; bit < movie.buttons.size(); ++bit) {
      const auto [pad, name] = split_button_name(movie.buttons[bit]);
      if ((frame.held >> bit & 1) == 0 || !name.starts_with("c_")) continue;
      frame.held ^= std::uint64_t{1} << bit;
      frame.move(pad_button_name(pad, name == "c_up" || name == "c_down" ? "right_y" : "right_x"),
                 name == "c_up" || name == "c_left" ? -INT16_MAX : INT16_MAX);
    }
  }
  movie.add_note("has the stick's exact positions, which a libretro core only comes near");
}

}  // namespace lockstep
