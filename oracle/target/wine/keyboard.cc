#include "oracle/target/wine/keyboard.h"

#include <map>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "oracle/keys.h"
#include "oracle/target/wine/agent/mailbox.h"

namespace lockstep::wine {
namespace {

constexpr unsigned key_code(unsigned virtual_key, std::size_t scan_code, bool is_extended = false) {
  return virtual_key | static_cast<unsigned>(scan_code) << 8 |
         (is_extended ? kAgentExtendedKey : 0);
}

unsigned code_of(const std::string& name) {
  // clang-format off
  static const std::map<std::string_view, unsigned> kNamed = {
      {"backspace", key_code(0x08, 0x0E)}, {"tab", key_code(0x09, 0x0F)},
      {"enter", key_code(0x0D, 0x1C)}, {"pause", key_code(0x13, 0x45)},
      {"escape", key_code(0x1B, 0x01)}, {"space", key_code(0x20, 0x39)},
      {"quote", key_code(0xDE, 0x28)}, {"comma", key_code(0xBC, 0x33)},
      {"minus", key_code(0xBD, 0x0C)}, {"period", key_code(0xBE, 0x34)},
      {"slash", key_code(0xBF, 0x35)}, {"semicolon", key_code(0xBA, 0x27)},
      {"equals", key_code(0xBB, 0x0D)}, {"left_bracket", key_code(0xDB, 0x1A)},
      {"backslash", key_code(0xDC, 0x2B)}, {"right_bracket", key_code(0xDD, 0x1B)},
      {"backquote", key_code(0xC0, 0x29)}, {"delete", key_code(0x2E, 0x53, true)},
      {"keypad_period", key_code(0x6E, 0x53)}, {"keypad_divide", key_code(0x6F, 0x35, true)},
      {"keypad_multiply", key_code(0x6A, 0x37)}, {"keypad_minus", key_code(0x6D, 0x4A)},
      {"keypad_plus", key_code(0x6B, 0x4E)}, {"keypad_enter", key_code(0x0D, 0x1C, true)},
      {"up", key_code(0x26, 0x48, true)}, {"down", key_code(0x28, 0x50, true)},
      {"right", key_code(0x27, 0x4D, true)}, {"left", key_code(0x25, 0x4B, true)},
      {"insert", key_code(0x2D, 0x52, true)}, {"home", key_code(0x24, 0x47, true)},
      {"end", key_code(0x23, 0x4F, true)}, {"page_up", key_code(0x21, 0x49, true)},
      {"page_down", key_code(0x22, 0x51, true)}, {"num_lock", key_code(0x90, 0x45, true)},
      {"caps_lock", key_code(0x14, 0x3A)}, {"scroll_lock", key_code(0x91, 0x46)},
      {"shift", key_code(0xA0, 0x2A)}, {"right_shift", key_code(0xA1, 0x36)},
      {"ctrl", key_code(0xA2, 0x1D)}, {"right_ctrl", key_code(0xA3, 0x1D, true)},
      {"alt", key_code(0xA4, 0x38)}, {"right_alt", key_code(0xA5, 0x38, true)}};
  // clang-format on
  // Each character stands at its scan code.
  constexpr std::string_view kLayout = "  1234567890    qwertyuiop    asdfghjkl     zxcvbnm";
  constexpr std::string_view kKeypad = "789 456 1230";
  constexpr std::size_t kFirstOfKeypad = 0x47;
  if (const auto named = kNamed.find(name); named != kNamed.end()) return named->second;
  if (name.size() == 1) return key_code(absl::ascii_toupper(name[0]), kLayout.find(name[0]));
  if (unsigned number = 0; name[0] == 'f' && absl::SimpleAtoi(name.substr(1), &number)) {
    return key_code(0x6F + number, number + (number <= 10 ? 0x3A : 0x4C));
  }
  return key_code(0x60 + name.back() - '0', kFirstOfKeypad + kKeypad.find(name.back()));
}

}  // namespace

unsigned windows_key(std::size_t index) { return code_of(all_keys()[index].name); }

}  // namespace lockstep::wine
