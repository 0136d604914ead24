#include "absl/strings/ascii.h"
#include "oracle/symbol_files/readers.h"

namespace lockstep::symbol_files {
namespace {

// A linker for 64-bit hosts may extend the sign of a 32-bit address.
std::uint64_t without_sign_extension(std::uint64_t address) {
  return address >= 0xFFFFFFFF80000000 ? address & UINT32_MAX : address;
}

// What follows the address: "score", "Game::tick(int)", "end = ." or "PROVIDE (end = .)".
void add_linked_name(std::string_view text, std::uint64_t address, const TextLines& lines,
                     SymbolFile& file) {
  const std::size_t equals = text.find(" = ");
  if (equals < text.size()) {
    text = text.substr(0, equals);
    if (text.starts_with("PROVIDE") || text.starts_with("HIDDEN")) take_until(text, '(');
    if (text.find(' ') < text.size()) return;
  }
  if (text.empty() || text.starts_with('.') || text.starts_with('(')) return;
  add_symbol(text, without_sign_extension(address), lines, file);
  // Without a function's parameters, or a library's version.
  add_alias(text.substr(0, text.find_first_of("(@")), file);
}

// The name in the source: "_score", "_tick@8", "?lives@Player@@2HA".
std::string undecorated(std::string_view name) {
  if (name.starts_with('_') || name.starts_with('@')) {
    name.remove_prefix(1);
    return std::string(take_until(name, '@'));
  }
  if (!name.starts_with('?') || name.find("@@") == std::string_view::npos) return "";
  std::string_view parts = name.substr(1, name.find("@@") - 1);
  std::string whole;
  while (!parts.empty()) {
    const std::string_view part = take_until(parts, '@');
    // Operators, templates and repeated names are written as codes.
    if (part.empty() || part[0] == '?' || absl::ascii_isdigit(part[0])) return "";
    whole = cat(part, whole.empty() ? "" : "::", whole);
  }
  return whole;
}

}  // namespace

absl::Status read_gnu_map(TextLines lines, SymbolFile& file) {
  while (lines.next()) {
    std::string_view rest = lines.line();
    const std::string_view address = take_word(rest);
    // A section's line has a size after its address.
    if (!address.starts_with("0x") || rest.starts_with("0x")) continue;
    if (!hex_number(address)) return expected(lines, "an address", address);
    add_linked_name(rest, *hex_number(address), lines, file);
  }
  return absl::OkStatus();
}

// Sections, files and symbols differ only in the column in which their names start.
absl::Status read_lld_map(TextLines lines, SymbolFile& file) {
  lines.next();
  const std::string_view heading = lines.line();
  const std::size_t numbers = heading.find("LMA") < heading.size() ? 4 : 3;
  if (heading.find("Out") > heading.find("Symbol") || !heading.ends_with("Symbol")) {
    return expected(lines, "the heading of a map of lld", heading);
  }
  // lld-link's addresses count from the image's base, which it does not give.
  if (numbers == 3)
    return lines.error("this is the /lldmap of lld-link; give the file that /map writes");
  const std::size_t indent = heading.find("Symbol") - heading.find("Out");
  while (lines.next()) {
    std::string_view rest = lines.line();
    const std::string_view address = take_word(rest);
    std::string_view last = address;
    for (std::size_t column = 1; column < numbers; ++column) last = take_word(rest);
    if (!hex_number(address)) return expected(lines, "an address", address);
    const auto spaces = static_cast<std::size_t>(rest.data() - last.data()) - last.size();
    if (spaces > indent) add_linked_name(rest, *hex_number(address), lines, file);
  }
  return absl::OkStatus();
}

// " 0003:00000010  _score  00403010  main.obj": the section and offset, the name and the address.
absl::Status read_msvc_map(TextLines lines, SymbolFile& file) {
  while (lines.next() && lines.line().find("Publics by Value") == std::string_view::npos) {
  }
  if (lines.line().find("Rva+Base") == std::string_view::npos) {
    return lines.error(
        "this map, of a Borland or a 16-bit linker, gives no whole addresses; it is not supported");
  }
  while (lines.next() && trimmed(lines.line()) != "Exports") {
    std::string_view rest = lines.line();
    std::string_view offset = take_word(rest);
    const std::optional<std::uint64_t> section = hex_number(take_until(offset, ':'));
    if (!section || !hex_number(offset)) continue;
    const std::string_view name = take_word(rest);
    const std::string_view address = take_word(rest);
    if (!hex_number(address) || (address.size() != 8 && address.size() != 16)) {
      return expected(lines, "an address of 8 or 16 hex digits", address);
    }
    add_symbol(name, *hex_number(address), lines, file).is_constant = section == 0;
    add_alias(undecorated(name), file);
  }
  return absl::OkStatus();
}

}  // namespace lockstep::symbol_files
