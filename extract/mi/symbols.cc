#include <array>

#include "base/cat.h"
#include "base/json_writer.h"
#include "extract/mi/commands.h"

namespace lockstep::mi {
namespace {

struct Symbol {
  std::uint32_t address;
  std::string_view name;
  std::string_view arguments;
};

constexpr std::string_view kSymbolSource =
    "https://hack64.net/Thread-RotM-June-2019-Mission-Impossible";
constexpr std::array<Symbol, 5> kTextFunctions = {{
    {0x8006C9A0, "set_text_rgb", "u8 red; u8 green; u8 blue"},
    {0x8006C9BC, "set_text_alpha", "u8 alpha"},
    {0x8006C9C8, "set_text_bg_rgba", "u8 red; u8 green; u8 blue; u8 alpha"},
    {0x8006C9EC, "set_text_bg_margins", "s16 left; s16 right; s16 top; s16 bottom"},
    {0x8006DB84, "print_text",
     "address of the list pointer; int x; int y; string; background flag"},
}};

std::string symbol_line(const Symbol& symbol, const std::string& format) {
  const std::string address = hex_number(symbol.address).substr(2);
  if (format == "ld")
    return cat(symbol.name, " = 0x", address, ";  /* ", symbol.arguments, " */\n");
  if (format == "project64")
    return cat(address, ",code,", symbol.name, ",", symbol.arguments, "\n");
  return cat(address, " ", symbol.name, "\n");
}

void write_symbols(JsonWriter& json) {
  json.begin_object().field("release", "USA").field("source", kSymbolSource);
  json.key("symbols").begin_array();
  for (const Symbol& symbol : kTextFunctions) {
    json.begin_object().field("address", symbol.address).field("name", symbol.name);
    json.field("arguments", symbol.arguments).end_object();
  }
  json.end_array().end_object();
}

}  // namespace

absl::Status extract_symbols(const SymbolsRequest& request, const ExtractionSink& sink) {
  std::string text;
  for (const Symbol& symbol : kTextFunctions) text += symbol_line(symbol, request.format);
  LOCKSTEP_ASSIGN(text, print_or_write(request.files, std::move(text)));
  sink(extraction_of(request.files, {.parser = "mi-symbols"}, write_symbols, std::move(text)));
  return absl::OkStatus();
}

}  // namespace lockstep::mi
