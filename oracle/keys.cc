#include "oracle/keys.h"

#include <vector>

#include "base/cat.h"

namespace lockstep {
namespace {

std::vector<KeyboardKey> list_keys() {
  // clang-format off
  std::vector<KeyboardKey> keys = {
      {"backspace", 8}, {"tab", 9}, {"enter", 13}, {"pause", 19}, {"escape", 27}, {"space", ' '},
      {"quote", '\''}, {"comma", ','}, {"minus", '-'}, {"period", '.'}, {"slash", '/'},
      {"semicolon", ';'}, {"equals", '='}, {"left_bracket", '['}, {"backslash", '\\'},
      {"right_bracket", ']'}, {"backquote", '`'}, {"delete", 127},
      {"keypad_period", 266}, {"keypad_divide", 267}, {"keypad_multiply", 268},
      {"keypad_minus", 269}, {"keypad_plus", 270}, {"keypad_enter", 271},
      {"up", 273}, {"down", 274}, {"right", 275}, {"left", 276},
      {"insert", 277}, {"home", 278}, {"end", 279}, {"page_up", 280}, {"page_down", 281},
      {"num_lock", 300}, {"caps_lock", 301}, {"scroll_lock", 302},
      {"right_shift", 303}, {"shift", 304}, {"right_ctrl", 305}, {"ctrl", 306},
      {"right_alt", 307}, {"alt", 308}};
  // clang-format on
  const auto add = [&](std::string name, int symbol) {
    keys.push_back({std::move(name), static_cast<std::uint16_t>(symbol)});
  };
  for (char letter = 'a'; letter <= 'z'; ++letter) add({letter}, letter);
  for (int digit = 0; digit <= 9; ++digit) {
    add(cat(digit), '0' + digit);
    add(cat("keypad_", digit), 256 + digit);
  }
  for (int number = 1; number <= 12; ++number) add(cat("f", number), 281 + number);
  return keys;
}

}  // namespace

std::span<const KeyboardKey> all_keys() {
  static const std::vector<KeyboardKey> keys = list_keys();
  return keys;
}

std::span<const std::string> key_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> listed;
    for (const KeyboardKey& key : all_keys()) listed.push_back(key.name);
    return listed;
  }();
  return names;
}

}  // namespace lockstep
