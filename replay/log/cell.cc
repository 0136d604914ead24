#include "replay/log/cell.h"

#include <algorithm>
#include <charconv>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "base/cat.h"
#include "base/json_text.h"

namespace lockstep::logs {
namespace {

constexpr int kMostExponent = 400;
constexpr std::string_view kTypographicMinus = "\xE2\x88\x92";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_hex_digit(char c) { return absl::ascii_isxdigit(static_cast<unsigned char>(c)); }
bool are_digits(std::string_view text) { return std::ranges::all_of(text, is_digit); }
bool are_hex_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_hex_digit);
}

bool take_minus(std::string_view& text) {
  const std::size_t minus = text.starts_with('-') ? 1 : text.starts_with(kTypographicMinus) ? 3 : 0;
  text.remove_prefix(text.starts_with('+') ? 1 : minus);
  return minus != 0;
}

// The digits of a number that says that it is hexadecimal; else empty.
std::string_view prefixed_digits(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0X")) {
    text.remove_prefix(2);
  } else if (text.starts_with('$')) {
    text.remove_prefix(1);
  } else if ((text.ends_with('h') || text.ends_with('H')) && is_digit(text[0])) {
    text.remove_suffix(1);
  } else {
    return {};
  }
  return are_hex_digits(text) ? text : std::string_view();
}

// One that is too long for an integer is a digest, and stays text.
void append_hex(bool is_negative, std::string_view digits, std::string& json) {
  std::uint64_t number = 0;
  if (std::from_chars(digits.begin(), digits.end(), number, 16).ec == std::errc()) {
    json += cat(is_negative && number != 0 ? "-" : "", number);
  } else {
    append_json_string(json,
                       cat(is_negative ? "-" : "", absl::AsciiStrToLower(std::string(digits))));
  }
}

}  // namespace

std::optional<std::string> decimal_number(std::string_view text) {
  const bool is_negative = take_minus(text);
  int exponent = 0;
  if (const std::size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    std::string_view power = text.substr(mark + 1);
    const bool is_small = take_minus(power);
    if (!are_digits(power) ||
        std::from_chars(power.begin(), power.end(), exponent).ec != std::errc() ||
        exponent > kMostExponent) {
      return std::nullopt;
    }
    if (is_small) exponent = -exponent;
    text = text.substr(0, mark);
  }
  const std::string_view whole = text.substr(0, text.find('.'));
  std::string digits = cat(whole, text.substr(std::min(whole.size() + 1, text.size())));
  if (digits.empty() || !are_digits(digits)) return std::nullopt;
  const std::size_t zeros = digits.find_first_not_of('0');
  if (zeros == std::string::npos) return "0";
  const std::ptrdiff_t point = std::ssize(whole) + exponent - static_cast<std::ptrdiff_t>(zeros);
  digits = digits.substr(zeros, digits.find_last_not_of('0') + 1 - zeros);
  if (point <= 0) {
    digits = cat("0.", std::string(static_cast<std::size_t>(-point), '0'), digits);
  } else if (point < std::ssize(digits)) {
    digits.insert(static_cast<std::size_t>(point), ".");
  } else {
    digits.resize(static_cast<std::size_t>(point), '0');
  }
  return is_negative ? "-" + digits : digits;
}

Spelling spelling_of(std::string_view cell) {
  const bool is_padded = cell.size() > 1 && cell[0] == '0';
  if (are_digits(cell)) return is_padded ? Spelling::padded : Spelling::digits;
  if (are_hex_digits(cell)) {
    if (!is_padded && decimal_number(cell)) return Spelling::digits;
    return std::ranges::any_of(cell, is_digit) ? Spelling::hex_mixed : Spelling::hex_letters;
  }
  if (decimal_number(cell)) return Spelling::decimal;
  take_minus(cell);
  return prefixed_digits(cell).empty() ? Spelling::text : Spelling::prefixed;
}

void append_cell(std::string_view cell, bool bare_is_hex, std::string& json) {
  if (!bare_is_hex && !cell.empty() && (cell[0] != '0' || cell.size() == 1) && are_digits(cell)) {
    json += cell;
    return;
  }
  std::string_view magnitude = cell;
  const bool is_negative = take_minus(magnitude);
  if (bare_is_hex && are_hex_digits(magnitude)) return append_hex(is_negative, magnitude, json);
  if (const std::string_view digits = prefixed_digits(magnitude); !digits.empty()) {
    return append_hex(is_negative, digits, json);
  }
  if (const std::optional<std::string> number = decimal_number(cell)) {
    json += *number;
  } else if (const std::string lower = absl::AsciiStrToLower(std::string(cell.substr(0, 6)));
             lower == "true" || lower == "false") {
    json += lower;
  } else {
    // A spreadsheet or a web page puts no-break spaces where a program wrote plain ones.
    append_json_string(json, absl::StrReplaceAll({cell.data(), cell.size()}, {{"\xC2\xA0", " "}}));
  }
}

std::string cell_json(std::string_view cell, bool bare_is_hex) {
  std::string json;
  append_cell(cell, bare_is_hex, json);
  return json;
}

bool is_number(std::string_view json) {
  return !json.empty() && (json[0] == '-' || is_digit(json[0]));
}

bool is_formatted_number(std::string_view text) {
  constexpr std::string_view kFullWidth = "\xEF\xBC";
  const auto may_occur = [](char c) {
    return is_digit(c) || std::string_view(" ,.'()-+%").find(c) != std::string_view::npos ||
           static_cast<unsigned char>(c) >= 0x80;
  };
  return std::ranges::all_of(text, may_occur) &&
         (std::ranges::any_of(text, is_digit) || text.starts_with(kFullWidth));
}

std::string plain_name(std::string_view name) {
  std::string plain;
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= 0x80 || absl::ascii_isalnum(byte)) plain += absl::ascii_tolower(byte);
  }
  return plain;
}

bool is_counter_name(std::string_view name) {
  constexpr std::string_view kNames[] = {"frame",       "frames", "framecount", "frameno",
                                         "framenumber", "tick",   "tic",        "gametic",
                                         "step",        "row",    "column1"};
  return std::ranges::count(kNames, plain_name(name)) > 0;
}

}  // namespace lockstep::logs
