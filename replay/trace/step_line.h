#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/little_endian.h"
#include "base/text/same_text.h"
#include "oracle/protocol.h"

// The steps of a trace differ only in two numbers and a few commands, so most need no JSON parser.
namespace lockstep {

inline constexpr std::string_view kStepStart = R"({"op":"step","sequence":)";
inline constexpr std::string_view kStepTick = R"(,"tick":)";
/// How many commands a reader remembers by their text.
inline constexpr std::size_t kMaxKnownCommands = 1 << 12;

/// How many of eight bytes are digits before the first that is none, and their number.
[[gnu::always_inline]] inline std::size_t take_eight_digits(const char* text, std::uint64_t& sum) {
  constexpr std::uint64_t kEachByte = 0x0101'0101'0101'0101;
  std::uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  word = little_endian<std::uint64_t>(word) ^ '0' * kEachByte;
  // A carry starts only in a byte that is no digit, and what follows that does not count.
  const std::uint64_t others = (word | (word + 6 * kEachByte)) & 0xF0 * kEachByte;
  const auto digits = static_cast<std::size_t>(std::countr_zero(others)) / 8;
  if (digits == 0) return 0;
  word <<= 64 - 8 * digits;
  word = (10 * word + (word >> 8)) & 0x00FF'00FF'00FF'00FF;
  word = (100 * word + (word >> 16)) & 0x0000'FFFF'0000'FFFF;
  sum = (10'000 * word + (word >> 32)) & 0xFFFF'FFFF;
  return digits;
}

/// Reads LABEL and a JSON integer off the front of the text, unless it is long enough to overflow.
[[gnu::always_inline]] inline bool take_labelled_number(std::string_view& text,
                                                        std::string_view label,
                                                        std::uint64_t& number) {
  if (!take_prefix(text, label)) return false;
  std::uint64_t sum = 0;
  std::size_t digits = 0;
  if (text.size() >= sizeof sum) digits = take_eight_digits(text.data(), sum);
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
