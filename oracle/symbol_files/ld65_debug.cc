#include <map>

#include "oracle/symbol_files/readers.h"

namespace lockstep::symbol_files {
namespace {

constexpr int kDeepestScope = 64;

// KEY=VALUE between commas, where a value in quotes may hold a comma.
class Ld65Fields {
 public:
  explicit Ld65Fields(std::string_view rest) {
    while (!rest.empty()) {
      const std::string_view key = take_until(rest, '=');
      const bool is_quoted = rest.starts_with('"');
      if (is_quoted) rest.remove_prefix(1);
      fields_[key] = take_until(rest, is_quoted ? '"' : ',');
      if (is_quoted) take_until(rest, ',');
    }
  }

  [[nodiscard]] bool has(std::string_view key) const { return fields_.contains(key); }
  [[nodiscard]] std::string_view operator[](std::string_view key) const {
    return has(key) ? fields_.at(key) : std::string_view();
  }

 private:
  std::map<std::string_view, std::string_view> fields_;
};

struct Ld65Scope {
  std::string_view name;
  std::string_view parent;
};

std::string qualified_name(std::string_view name, std::string_view scope,
                           const std::map<std::string_view, Ld65Scope>& scopes) {
  std::string whole(name);
  for (int depth = 0; depth < kDeepestScope && scopes.contains(scope); ++depth) {
    const Ld65Scope& outer = scopes.at(scope);
    if (!outer.name.empty()) whole = cat(outer.name, "::", whole);
    scope = outer.parent;
  }
  return whole;
}

}  // namespace

absl::Status read_ld65_debug(TextLines lines, SymbolFile& file) {
  if (!lines.next() || lines.key() != "version" || Ld65Fields(lines.value())["major"] != "2") {
    return expected(lines, "the \"version major=2\" of ld65's --dbgfile", lines.line());
  }
  std::map<std::string_view, Ld65Scope> scopes;
  std::size_t promised = 0;
  std::size_t found = 0;
  while (lines.next()) {
    if (lines.key() != "info" && lines.key() != "scope" && lines.key() != "sym") continue;
    const Ld65Fields fields(lines.value());
    if (lines.key() == "info") promised = parse_integer<std::size_t>(fields["sym"]).value_or(0);
    if (lines.key() == "scope") scopes[fields["id"]] = {fields["name"], fields["parent"]};
    if (lines.key() != "sym") continue;
    ++found;
    // An import has no address of its own, and a cheap local label has no name of its own.
    if (fields["type"] == "imp" || fields.has("parent")) continue;
    const std::string_view name = fields["name"];
    const std::optional<std::uint64_t> value = hex_number(fields["val"]);
    if (name.empty() || !value || !fields["val"].starts_with("0x") || !fields.has("type")) {
      return expected(lines, "a symbol's name, val and type", lines.value());
    }
    add_symbol(qualified_name(name, fields["scope"], scopes), *value, lines, file);
    add_alias(name, file);
    if (name.starts_with('_')) add_alias(name.substr(1), file);  // As C spells it.
  }
  if (found >= promised) return absl::OkStatus();
  return lines.error(
      cat("the file is cut off: expected ", counted(promised, "symbol"), ", found ", found));
}

}  // namespace lockstep::symbol_files
