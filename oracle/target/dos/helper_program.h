#pragma once

#include <cstdint>
#include <string_view>

namespace lockstep::dos {

/// The bytes of a .COM file that runs in the guest before the program, and again, with an argument,
/// after it. Each time it reports as mailbox.h says. The first time its registers hold the marks.
/// The second time BL holds the program's exit status, and DS:kHelperScreen the text on the screen.
[[nodiscard]] std::string_view helper_program();

inline constexpr std::uint32_t kHelperScreen = 0x1000;
inline constexpr std::uint32_t kScreenColumns = 80;
inline constexpr std::uint32_t kScreenRows = 25;

}  // namespace lockstep::dos
