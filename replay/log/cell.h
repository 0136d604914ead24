#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// How the cells of a log spell their values. A number becomes plain decimal JSON with no needless
// digit, so that equal numbers are equal texts. Unlike a state's, it may have a fraction.
namespace lockstep::logs {

enum class Spelling : std::uint8_t {
  digits,       ///< 50, which could be in either radix; also 1e5.
  padded,       ///< 0050
  hex_mixed,    ///< 5A
  hex_letters,  ///< FF, which could be a word.
  prefixed,     ///< 0x50, $50 or 50h
  decimal,      ///< -50 or 0.5
  text,
};

/// Of a cell that is not empty.
[[nodiscard]] Spelling spelling_of(std::string_view cell);

/// Nothing if the text is no decimal number.
[[nodiscard]] std::optional<std::string> decimal_number(std::string_view text);

/// `bare_is_hex` is the radix of digits without a prefix.
void append_cell(std::string_view cell, bool bare_is_hex, std::string& json);
[[nodiscard]] std::string cell_json(std::string_view cell, bool bare_is_hex);

[[nodiscard]] bool is_number(std::string_view json);

/// Whether a text is a number as a spreadsheet displays it, such as 1,250 or (81).
[[nodiscard]] bool is_formatted_number(std::string_view text);

/// A name in lower case without its punctuation, so that "Ball X" is the same as "/ball/x".
[[nodiscard]] std::string plain_name(std::string_view name);

/// Whether a column of this name numbers the rows.
[[nodiscard]] bool is_counter_name(std::string_view name);

}  // namespace lockstep::logs
