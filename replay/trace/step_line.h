#pragma once

#include <cstdint>
#include <string_view>

#include "oracle/protocol.h"

// The steps of a trace differ only in two numbers and a few commands, so most need no JSON parser.
namespace lockstep {

inline constexpr std::string_view kStepStart = R"({"op":"step","sequence":)";
inline constexpr std::string_view kStepTick = R"(,"tick":)";
/// How many commands a reader remembers by their text.
inline constexpr std::size_t kMaxKnownCommands = 1 << 12;

/// Reads LABEL and a JSON integer off the front of the text, unless it is long enough to overflow.
[[gnu::always_inline]] inline bool take_labelled_number(std::string_view& text,
                                                        std::string_view label,
                                                        std::uint64_t& number) {
  if (!text.starts_with(label)) return false;
  text.remove_prefix(label.size());
  std::uint64_t sum = 0;
  std::size_t digits = 0;
  for (; digits < text.size() && text[digits] >= '0' && text[digits] <= '9'; ++digits) {
    sum = 10 * sum + static_cast<unsigned>(text[digits] - '0');
  }
  const bool is_plain = digits == 1 || (digits > 1 && digits < 20 && text[0] != '0');
  text.remove_prefix(digits);
  number = sum;
  return is_plain;
}

/// Takes the numbers off a step that is spelled as Lockstep writes it, which leaves its command.
[[gnu::always_inline]] inline bool take_step_numbers(std::string_view& line,
                                                     std::uint64_t& sequence, Tick& tick) {
  return take_labelled_number(line, kStepStart, sequence) &&
         take_labelled_number(line, kStepTick, tick) && line.starts_with(',');
}

}  // namespace lockstep
