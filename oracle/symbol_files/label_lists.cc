// The formats that have one name and one address a line.
#include "absl/strings/ascii.h"
#include "oracle/symbol_files/readers.h"

namespace lockstep::symbol_files {
namespace {

// FCEUX keeps "game.nes.ram.nl", and "game.nes.1F.nl" for each bank of the ROM.
std::optional<std::uint32_t> bank_in_name(std::string_view path) {
  path = path.substr(0, path.rfind('.'));
  if (path.rfind('.') == std::string_view::npos) return std::nullopt;
  return parse_integer<std::uint16_t>(path.substr(path.rfind('.') + 1), 16);
}

// "BANK:ADDRESS NAME" or "ADDRESS NAME". nm puts a letter before the name, and perhaps a size.
absl::Status read_sym_line(std::string_view rest, const TextLines& lines, SymbolFile& file) {
  std::string_view place = take_word(rest);
  if (place == "U" || place == "w" || place == "v") return absl::OkStatus();  // Undefined, says nm.
  const bool is_vice = place == "al";
  if (is_vice) place = take_word(rest);
  const std::string_view whole_place = place;
  const std::string_view bank = place.find(':') < place.size() ? take_until(place, ':') : "";
  const std::optional<std::uint64_t> address = hex_number(place);
  const std::optional<std::uint64_t> bank_number = hex_number(is_vice ? "" : bank);
  if (!address || rest.empty() || bank_number.value_or(0) > 0xFFFF ||
      (!bank.empty() && !bank_number && !is_vice && bank != "BOOT")) {
    return expected(lines, "an address and a name, as in 00:C000 wScore", whole_place);
  }
  std::string_view name = take_word(rest);
  bool is_absolute = false;
  if (bank.empty() && !rest.empty()) {
    for (; !rest.empty() && (name.size() == 1 || hex_number(name)); name = take_word(rest)) {
      is_absolute = is_absolute || name == "A";
    }
  }
  if (is_vice && name.starts_with('.')) name.remove_prefix(1);
  if (name.starts_with('.')) return absl::OkStatus();  // How no$gba is to show the bytes.
  FileSymbol& symbol = add_symbol(name, *address, lines, file);
  symbol.bank = bank_number;
  symbol.is_constant = is_absolute;
  if (bank == "BOOT") symbol.memory = "the boot ROM";
  return absl::OkStatus();
}

// The line without "// ..." and "/* ... */", of which the second may go on in later lines.
std::vector<std::string_view> outside_comments(std::string_view line, bool& is_in_comment) {
  std::vector<std::string_view> parts;
  while (!line.empty()) {
    const std::size_t mark =
        is_in_comment ? line.find("*/") : std::min(line.find("/*"), line.find("//"));
    if (!is_in_comment) parts.push_back(line.substr(0, mark));
    if (mark == std::string_view::npos || line.substr(mark).starts_with("//")) break;
    is_in_comment = !is_in_comment;
    line.remove_prefix(mark + 2);
  }
  return parts;
}

absl::Status read_assignment(std::string_view& rest, const TextLines& lines, SymbolFile& file) {
  if (rest.find('=') >= rest.find(';') || rest.find(';') == std::string_view::npos) {
    return expected(lines, "NAME = 0xADDRESS;", rest);
  }
  const std::string_view name = trimmed(take_until(rest, '='));
  std::string_view value = trimmed(take_until(rest, ';'));
  if (value.starts_with('.')) take_until(value, ':');  // A section, as decomp-toolkit writes it.
  // In a linker script a leading 0 means octal, which nobody intends.
  const bool is_decimal = value == "0" || !value.starts_with('0');
  const auto address = is_decimal                             ? parse_integer<std::uint64_t>(value)
                       : absl::ascii_tolower(value[1]) == 'x' ? hex_number(value)
                                                              : std::nullopt;
  if (!address || name.empty()) return expected(lines, "an address such as 0x80001234", value);
  add_symbol(name, *address, lines, file);
  return absl::OkStatus();
}

}  // namespace

// "$0300/10#name#comment". The number after the slash is an array's size.
absl::Status read_name_list(TextLines lines, SymbolFile& file) {
  file.system = "nes";
  while (lines.next()) {
    std::string_view rest = trimmed(lines.line());
    if (rest.starts_with('\\')) continue;  // More of the last comment.
    std::string_view place = take_until(rest, '#');
    const auto address = hex_number(take_until(place, '/'));
    if (!address || lines.line().find('#') == std::string_view::npos) {
      return expected(lines, "$ADDRESS#NAME#COMMENT", lines.line());
    }
    const std::string_view name = trimmed(take_until(rest, '#'));
    if (!name.empty()) add_symbol(name, *address, lines, file).bank = bank_in_name(file.path);
  }
  return absl::OkStatus();
}

// "MEMORY:FIRST-LAST:name:comment".
absl::Status read_mesen_labels(TextLines lines, SymbolFile& file) {
  while (lines.next()) {
    std::string_view rest = trimmed(lines.line());
    if (rest.starts_with('#') || rest.starts_with(';')) continue;
    const std::string_view memory = trimmed(take_until(rest, ':'));
    const bool has_name_field = rest.find(':') < rest.size();
    std::string_view range = take_until(rest, ':');
    const auto address = hex_number(take_until(range, '-'));
    if (!address || memory.empty() || !has_name_field)
      return expected(lines, "MEMORY:ADDRESS:NAME", lines.line());
    const std::string_view name = trimmed(take_until(rest, ':'));
    if (!name.empty()) add_symbol(name, *address, lines, file).memory = memory;
  }
  return absl::OkStatus();
}

absl::Status read_sym(TextLines lines, SymbolFile& file) {
  std::string section = "[labels]";
  while (lines.next()) {
    std::string_view rest = lines.line();
    const std::string_view entry = trimmed(take_until(rest, ';'));
    if (entry.starts_with('[') && entry.ends_with(']')) {
      section = absl::AsciiStrToLower(std::string(entry));
    } else if (!entry.empty() &&
               (section == "[labels]" || section == "[symbols]" || section == "[definitions]")) {
      LOCKSTEP_TRY(read_sym_line(entry, lines, file));
    }
  }
  return absl::OkStatus();
}

absl::Status read_assignments(TextLines lines, SymbolFile& file) {
  bool is_in_comment = false;
  while (lines.next()) {
    if (!is_in_comment && trimmed(lines.line()).starts_with('#')) continue;
    for (std::string_view rest : outside_comments(lines.line(), is_in_comment)) {
      while (!(rest = trimmed(rest)).empty()) LOCKSTEP_TRY(read_assignment(rest, lines, file));
    }
  }
  return absl::OkStatus();
}

}  // namespace lockstep::symbol_files
