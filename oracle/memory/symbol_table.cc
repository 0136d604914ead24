#include "oracle/memory/symbol_table.h"

#include <algorithm>

#include "base/cat.h"
#include "base/json_document.h"
#include "base/os/file.h"
#include "base/text.h"
#include "oracle/symbol_files/console_memory.h"

namespace lockstep {
namespace {

// BizHawk calls a Game Gear a Master System.
bool is_same_console(std::string_view one, std::string_view other) {
  const auto family = [](std::string_view name) { return name == "gamegear" ? "sms" : name; };
  return one.empty() || other.empty() || family(one) == family(other);
}

bool is_same_symbol_place(const FileSymbol& one, const FileSymbol& other) {
  return one.address == other.address && one.bank.value_or(0) == other.bank.value_or(0) &&
         one.memory == other.memory;
}

// A float is compared by its bits.
NumberType type_of_watch(const FileWatch& watch, const MapContext& context) {
  using Order = FileWatch::Order;
  const bool is_native_big = context.pointer.order == NumberType::Order::big;
  const bool is_big =
      watch.order == Order::big || watch.order == (is_native_big ? Order::native : Order::swapped);
  return {
      is_big ? NumberType::Order::big : NumberType::Order::little,
      watch.format == 'i' ? NumberType::Format::signed_binary : NumberType::Format::unsigned_binary,
      static_cast<std::uint8_t>(watch.width)};
}

}  // namespace

void SymbolTable::load(const JsonNode& node, const MapContext& context) {
  const std::string spelling = node.string();
  const std::string folder = folder_of(node.file());
  // Old ROM sets put "[!]" in their names.
  const bool is_plain = !context.symbol || path_exists(path_in(folder, spelling));
  const std::size_t start = is_plain ? 0 : spelling.find('!') + 1;
  absl::StatusOr<SymbolFile> file = SymbolFile::load(path_in(folder, spelling.substr(start)));
  if (!file.ok()) return node.fail(message_of(file.status()));
  if (!is_same_console(file->system, context.system)) {
    return node.fail(
        cat(file->path, " is for the system ", file->system, ", not for ", context.system));
  }
  const Source& source = *sources_.emplace_back(
      std::make_unique<Source>(Source{*std::move(file), spelling.substr(0, start)}));
  for (const FileSymbol& symbol : source.file.symbols)
    by_name_.emplace(symbol.name, Entry{&source, &symbol});
  for (const FileWatch& watch : source.file.watches) add_watch(source, watch, context);
}

void SymbolTable::add_watch(const Source& source, const FileWatch& watch,
                            const MapContext& context) {
  const FileSymbol& symbol = watch.symbol;
  by_name_.emplace(symbol.name, Entry{&source, &symbol});
  const std::string place = cat(source.file.path, ":", symbol.line);
  const absl::StatusOr<Address> address = locate({&source, &symbol}, context);
  if (!address.ok()) {
    return context.warn(
        {Caveat::Kind::skipped, cat(place, ": the watch '", excerpt(symbol.name, 60),
                                    "' is left out: ", message_of(address.status()))});
  }
  const std::string digits = address_text(symbol.address);
  std::string name = symbol.name.empty() ? digits : symbol.name;
  // The state hash leaves these out.
  const bool is_reserved =
      name == "render_time_ms" || name == "wall_clock" || name == "window_handle";
  if (is_reserved || watches_.contains(name)) name = cat(name, " ", digits);
  if (watches_.contains(name)) name = cat(name, " ", symbol.line);
  watches_.emplace(
      name, Scalar(*address, type_of_watch(watch, context), cat(place, ": ", excerpt(name, 60))));
}

absl::StatusOr<Address> SymbolTable::locate(const Entry& entry, const MapContext& context) {
  const auto& [file, module] = *entry.source;
  BusPlace place{entry.symbol->address, entry.symbol->bank};
  if (!entry.symbol->memory.empty()) {
    LOCKSTEP_ASSIGN(place, place_on_bus(context.system.empty() ? file.system : context.system,
                                        entry.symbol->memory, place.address));
  }
  if (place.bank) return context.in_bank(Address(*place.bank), place.address);
  if (entry.symbol->is_constant || !context.symbol) return Address(place.address);
  if (module.empty()) return Address::in_module(0, place.address);
  return context.symbol(cat(module, place.address));
}

std::optional<absl::StatusOr<Address>> SymbolTable::find(const std::string& name,
                                                         const MapContext& context) const {
  std::vector<Entry> found;
  for (auto [at, end] = by_name_.equal_range(name); at != end; ++at) found.push_back(at->second);
  if (found.empty()) return std::nullopt;
  const auto is_alias = [](const Entry& entry) { return entry.symbol->is_alias; };
  if (!std::ranges::all_of(found, is_alias)) std::erase_if(found, is_alias);
  const auto place_of = [](const Entry& entry) {
    return cat(entry.source->file.path, ":", entry.symbol->line);
  };
  const Entry& first = found.front();
  const absl::StatusOr<Address> address = locate(first, context);
  const std::string quoted = cat("'", excerpt(name, 80), "'");
  if (!address.ok()) return at_place(cat(quoted, " of ", place_of(first)), address.status());
  for (const Entry& other : found) {
    const bool is_same =
        (other.source->module == first.source->module &&
         is_same_symbol_place(*other.symbol, *first.symbol)) ||
        (address->fixed() &&
         locate(other, context).value_or(Address::of_index()).fixed() == address->fixed());
    if (is_same) continue;
    return bad_input(cat(quoted, " has different addresses at ", place_of(first), " and ",
                         place_of(other), "; write the one that you mean as a number"));
  }
  return address;
}

std::vector<std::string> SymbolTable::names() const {
  std::vector<std::string> names;
  names.reserve(by_name_.size());
  for (const auto& [name, entry] : by_name_) names.emplace_back(name);
  return names;
}

}  // namespace lockstep
