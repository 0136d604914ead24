#pragma once

#include <string>
#include <string_view>

#include "base/text.h"
#include "base/text/text_lines.h"
#include "oracle/symbol_files/symbol_file.h"

// Each reader fills in a file whose path is set.
namespace lockstep::symbol_files {

/// BizHawk's .wch, and that of Gens, FCEUX and their kin.
absl::Status read_watch_list(TextLines lines, SymbolFile& file);
/// FCEUX's .nl.
absl::Status read_name_list(TextLines lines, SymbolFile& file);
/// Mesen's .mlb.
absl::Status read_mesen_labels(TextLines lines, SymbolFile& file);
/// The .sym of RGBDS, WLA DX and no$gba, the output of nm, and VICE's labels.
absl::Status read_sym(TextLines lines, SymbolFile& file);
/// splat's symbol_addrs.txt.
absl::Status read_assignments(TextLines lines, SymbolFile& file);
/// ld65's .dbg.
absl::Status read_ld65_debug(TextLines lines, SymbolFile& file);
absl::Status read_gnu_map(TextLines lines, SymbolFile& file);
absl::Status read_lld_map(TextLines lines, SymbolFile& file);
absl::Status read_msvc_map(TextLines lines, SymbolFile& file);

/// Takes the next run of characters that are neither spaces nor tabs.
inline std::string_view take_word(std::string_view& rest) {
  rest = trimmed(rest);
  const std::string_view word = rest.substr(0, rest.find_first_of(" \t"));
  rest = trimmed(rest.substr(word.size()));
  return word;
}

/// Hex digits, with or without "0x" or "$".
[[nodiscard]] inline std::optional<std::uint64_t> hex_number(std::string_view text) {
  text = trimmed(text);
  text.remove_prefix(text.starts_with("0x") || text.starts_with("0X") ? 2
                     : text.starts_with('$')                          ? 1
                                                                      : 0);
  return parse_integer<std::uint64_t>(text, 16);
}

[[nodiscard]] inline absl::Status expected(const TextLines& lines, std::string_view what,
                                           std::string_view found) {
  return lines.error(found, cat("expected ", what, ", found '", excerpt(found, 60), "'"));
}

inline FileSymbol& add_symbol(std::string_view name, std::uint64_t address, const TextLines& lines,
                              SymbolFile& file) {
  return file.symbols.emplace_back(FileSymbol{std::string(name), address, lines.number()});
}

/// Gives the latest symbol one more name.
inline void add_alias(std::string_view name, SymbolFile& file) {
  FileSymbol alias = file.symbols.back();
  if (name.empty() || name == alias.name) return;
  alias.name = name;
  alias.is_alias = true;
  file.symbols.push_back(std::move(alias));
}

}  // namespace lockstep::symbol_files
