#include "oracle/symbol_files/symbol_file.h"

#include "absl/strings/ascii.h"
#include "base/os/file.h"
#include "base/text/odd_space.h"
#include "oracle/symbol_files/readers.h"

namespace lockstep {
namespace {

using SymbolReader = absl::Status (*)(TextLines, SymbolFile&);

constexpr std::pair<std::string_view, SymbolReader> kReadersByExtension[] = {
    {".wch", symbol_files::read_watch_list},
    {".nl", symbol_files::read_name_list},
    {".mlb", symbol_files::read_mesen_labels},
    {".dbg", symbol_files::read_ld65_debug}};

// Many linkers write a ".map", each in its own way.
constexpr std::pair<std::string_view, std::string_view> kOtherMaps[] = {
    {"Exports list by name", "a map of ld65; give the file that its --dbgfile writes"},
    {"\tSECTION: $", "a map of RGBDS; give the .sym file that rgblink -n writes"},
    {"Watcom Linker", "a map of Watcom's linker, which is not supported"},
    {" section layout", "a map of CodeWarrior's linker, which is not supported"}};

bool is_comment_line(std::string_view line) {
  return line.starts_with(';') || line.starts_with("//") || line.starts_with('#');
}

// Tells the lists that have one entry a line by the first of them.
SymbolReader reader_by_first_line(TextLines lines) {
  while (lines.next() && is_comment_line(trimmed(lines.line()))) {
  }
  const std::string_view line = trimmed(lines.line());
  const std::string_view entry = line.substr(0, line.find(';'));
  const std::string_view first_word = entry.substr(0, entry.find_first_of(" \t"));
  if (line.starts_with("SystemID") || line.starts_with("Domain "))
    return symbol_files::read_watch_list;
  if (parse_integer<std::size_t>(line)) return symbol_files::read_watch_list;
  if (first_word == "version" && line.find("major=") < line.size())
    return symbol_files::read_ld65_debug;
  if (first_word == "VMA" || (first_word == "Address" && line.ends_with("Symbol")))
    return symbol_files::read_lld_map;
  if (line.starts_with('$') && line.find('#') < line.size()) return symbol_files::read_name_list;
  if (std::ranges::count(first_word, ':') >= 2) return symbol_files::read_mesen_labels;
  if (line.starts_with("/*") || entry.find('=') < entry.size())
    return symbol_files::read_assignments;
  return symbol_files::read_sym;
}

absl::StatusOr<SymbolReader> reader_for(std::string_view text, const std::string& path) {
  const std::string name = absl::AsciiStrToLower(path);
  for (const auto& [extension, reader] : kReadersByExtension) {
    if (name.ends_with(extension)) return reader;
  }
  const auto has = [&](std::string_view words) { return text.find(words) < text.size(); };
  if (has("Publics by Value")) return symbol_files::read_msvc_map;
  // ld translates its headings, but not its commands.
  if (has("Linker script and memory map") || (has("LOAD ") && has("OUTPUT(")))
    return symbol_files::read_gnu_map;
  for (const auto& [words, kind] : kOtherMaps) {
    if (has(words)) return bad_input(cat(path, ": this is ", kind));
  }
  return reader_by_first_line({text, path});
}

}  // namespace

absl::StatusOr<SymbolFile> SymbolFile::load(const std::string& path) {
  LOCKSTEP_ASSIGN(const std::string text, read_text(path));
  if (text.find('\0') != std::string::npos) {
    return bad_input(cat(path, ": expected a list of symbols as text, found a binary file"));
  }
  SymbolFile file{path};
  LOCKSTEP_ASSIGN(const SymbolReader reader, reader_for(text, path));
  if (const absl::Status status = reader({text, path}, file); !status.ok()) {
    const bool is_pasted = find_odd_space(text) < text.size();
    return bad_input(cat(message_of(status), is_pasted ? cat("; the file holds ", kOddSpace) : ""));
  }
  if (file.symbols.empty() && file.watches.empty())
    return bad_input(cat(path, ": the file names no address"));
  return file;
}

}  // namespace lockstep
