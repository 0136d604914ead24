#include "base/text.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "base/cat.h"
#include "base/json_text.h"

namespace lockstep {
namespace {

bool controls_terminal(std::string_view character) {
  const auto lead = static_cast<unsigned char>(character[0]);
  if (character.size() == 1) return lead < 0x20 || lead >= 0x7F;
  return character <= "\xC2\x9F" || (character >= "\xE2\x80\xA8" && character < "\xE2\x80\xAF") ||
         (character > "\xE2\x81\xA5" && character <= "\xE2\x81\xA9");
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at <= b.size(); ++at) {
      const bool same = absl::ascii_tolower(letter) == absl::ascii_tolower(b[at - 1]);
      const std::size_t best = std::min({row[at] + 1, row[at - 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = std::exchange(row[at], best);
    }
  }
  return row.back();
}

struct Unit {
  std::string_view name;
  double factor;
};

std::optional<std::uint64_t> parse_quantity(std::string_view text, std::span<const Unit> units) {
  double number = 0;
  const char* end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, number, std::chars_format::fixed);
  const std::string name(absl::StripAsciiWhitespace(absl::AsciiStrToLower(std::string(rest, end))));
  for (const Unit& unit : units) {
    const double total = number * unit.factor;
    if (error == std::errc() && unit.name == name && total >= 1 && total < 1e18) {
      return static_cast<std::uint64_t>(total);
    }
  }
  return std::nullopt;
}

}  // namespace

std::string printable(std::string_view text, bool keep_lines) {
  std::string out;
  while (!text.empty()) {
    const std::string_view character =
        text.substr(0, std::max<std::size_t>(1, utf8_sequence_length(text)));
    if (controls_terminal(character) && !(keep_lines && character == "\n")) {
      for (const char& byte : character) out += "\\x" + to_hex({&byte, 1});
    } else {
      out += character;
    }
    text.remove_prefix(character.size());
  }
  return out;
}

std::string excerpt(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return printable(text);
  while (limit > 0 && (text[limit] & 0xC0) == 0x80) --limit;
  return printable(text.substr(0, limit)) + "...";
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string out;
  for (const std::string& part : parts) {
    if (&part != parts.data()) out += separator;
    out += part;
  }
  return out;
}

std::string suggestion(std::string_view typed, std::span<const std::string> known) {
  const std::string* nearest = nullptr;
  std::size_t least = 2 + std::min<std::size_t>(typed.size() / 4, 2);
  for (const std::string& name : known) {
    const bool abbreviated = typed.size() >= 3 && name.starts_with(typed);
    const std::size_t distance = abbreviated ? 1 : edit_distance(typed.substr(0, 200), name);
    if (distance >= least) continue;
    least = distance;
    nearest = &name;
  }
  if (nearest != nullptr) return cat("; did you mean '", printable(*nearest), "'?");
  return known.empty() ? "" : cat("; choose from: ", excerpt(join(known, ", "), 400));
}

std::string shell_quoted(std::string_view word) {
  const auto plain = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("_-+=:,./@%").find(c) != std::string::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) return std::string(word);
  std::string out = "'";
  for (const char c : word) out += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return out + "'";
}

std::string with_commas(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, 1, ',');
  return digits;
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return cat(with_commas(number), " ", noun, number == 1 ? "" : "s");
}

std::string to_hex(std::string_view bytes) {
  return absl::BytesToHexString({bytes.data(), bytes.size()});
}

std::optional<std::string> from_hex(std::string_view hex) {
  if (hex.size() % 2 != 0) return std::nullopt;
  const auto is_digit = [](unsigned char c) { return absl::ascii_isxdigit(c); };
  if (!std::ranges::all_of(hex, is_digit)) return std::nullopt;
  return absl::HexStringToBytes({hex.data(), hex.size()});
}

absl::StatusOr<std::uint64_t> parse_size(std::string_view text) {
  static constexpr Unit kUnits[] = {
      {"", 1},         {"b", 1},       {"k", 0x1p10},   {"kb", 0x1p10}, {"kib", 0x1p10},
      {"m", 0x1p20},   {"mb", 0x1p20}, {"mib", 0x1p20}, {"g", 0x1p30},  {"gb", 0x1p30},
      {"gib", 0x1p30}, {"t", 0x1p40},  {"tb", 0x1p40},  {"tib", 0x1p40}};
  if (const auto bytes = parse_quantity(text, kUnits)) return *bytes;
  return bad_input(cat("expected a size such as 512M or 8G, found '", excerpt(text, 60), "'"));
}

absl::StatusOr<std::chrono::milliseconds> parse_duration(std::string_view text) {
  static constexpr Unit kUnits[] = {{"", 1e3},    {"ms", 1},   {"s", 1e3},  {"m", 6e4},
                                    {"min", 6e4}, {"h", 36e5}, {"d", 864e5}};
  // Clocks count nanoseconds, so a longer time would overflow a deadline.
  constexpr std::uint64_t kCenturyMs = 100ULL * 365 * 86'400'000;
  if (const auto ms = parse_quantity(text, kUnits)) {
    return std::chrono::milliseconds(std::min(*ms, kCenturyMs));
  }
  return bad_input(cat("expected a time such as 30, 10m or 8h, found '", excerpt(text, 60), "'"));
}

}  // namespace lockstep
