#include "replay/movie/console_buttons.h"

#include "base/cat.h"
#include "replay/movie/movie.h"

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

}  // namespace lockstep
