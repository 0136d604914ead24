#include "oracle/target/symbols/symbols.h"

#include <zlib.h>

#include <algorithm>
#include <set>

#include "absl/strings/match.h"
#include "base/cat.h"
#include "base/os/file.h"
#include "base/text.h"

namespace lockstep::target {
namespace {

constexpr std::size_t kMaxModuleBytes = std::size_t{2} << 30;
constexpr std::string_view kDebugFolder = "/usr/lib/debug";

std::vector<std::string> usual_debug_files(const Module& module) {
  std::vector<std::string> places;
  if (const std::string& id = module.build_id; id.size() > 2) {
    places.push_back(
        cat(kDebugFolder, "/.build-id/", id.substr(0, 2), "/", id.substr(2), ".debug"));
  }
  const std::string folder = absolute_path(folder_of(module.path));
  const std::string link = module.debug_link.empty() ? module.name() + ".debug" : module.debug_link;
  for (const std::string& place : {folder, folder + "/.debug", cat(kDebugFolder, folder)}) {
    places.push_back(path_in(place, link));
  }
  return places;
}

bool names_module(const std::string& spelling, const Module& module) {
  const std::string name = module.name();
  if (module.is_pe)
    return absl::EqualsIgnoreCase(name, spelling) ||
           absl::StartsWithIgnoreCase(name, spelling + ".");
  return name == spelling || name.starts_with(spelling + ".");
}

bool is_in_file(const DebugInfo::Entity& entity, const std::string& file) {
  return file.empty() || entity.file == file || entity.file.ends_with("/" + file);
}

// Members and indexes down to the object of that size at the offset.
std::string path_within(const CType* type, std::uint64_t offset, std::uint64_t size) {
  std::string path;
  while (type != nullptr && (offset != 0 || (size != 0 && type->size > size))) {
    const CType* inner = nullptr;
    if (type->kind == CType::Kind::array && type->element().size != 0) {
      inner = &type->element();
      path += cat("[", offset / inner->size, "]");
      offset %= inner->size;
    }
    for (const CType::Member& member : type->members) {
      if (offset - member.offset >= member.type().size) continue;
      inner = &member.type();
      path += "." + member.name;
      offset -= member.offset;
      break;
    }
    type = inner;
  }
  return offset == 0 ? path : cat(path, "+", offset);
}

}  // namespace

absl::Status Symbols::add_module(std::string_view bytes, const std::string& path,
                                 const std::string& debug_file) {
  LOCKSTEP_ASSIGN(Module module, Module::read(bytes, path));
  Loaded& loaded = modules_.emplace_back(Loaded{std::move(module)});
  if (!debug_file.empty()) return add_debug_file(loaded, debug_file);
  if (loaded.module.has_debug_information) loaded.debug_file = path;
  for (const std::string& place : usual_debug_files(loaded.module)) {
    if (!loaded.debug_file.empty() || !is_regular_file(place)) continue;
    LOCKSTEP_TRY(add_debug_file(loaded, place));
  }
  return absl::OkStatus();
}

// The offsets of another build would be read without any sign that they are wrong.
absl::Status Symbols::add_debug_file(Loaded& loaded, const std::string& named) {
  Module& module = loaded.module;
  LOCKSTEP_ASSIGN(const std::string bytes, read_file(named, kMaxModuleBytes));
  LOCKSTEP_ASSIGN(const Module debug, Module::read(bytes, named));
  const bool fits =
      !module.build_id.empty() || module.debug_link.empty()
          ? debug.build_id == module.build_id && debug.entry_point == module.entry_point
          : crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) ==
                module.debug_link_crc;
  if (!fits) {
    return bad_input(cat(named, ": this debug file belongs to another build of ", module.name(),
                         "; make it again, or remove it"));
  }
  module.add_symbols_of(debug);
  if (debug.has_debug_information) loaded.debug_file = named;
  return absl::OkStatus();
}

absl::StatusOr<DebugInfo*> Symbols::debug_info(std::uint32_t number) const {
  const Loaded& loaded = modules_[number];
  if (!loaded.debug && !loaded.debug_file.empty()) {
    LOCKSTEP_ASSIGN(loaded.debug, DebugInfo::open(loaded.debug_file));
  }
  return loaded.debug.get();
}

bool Symbols::reaches(std::uint32_t number) {
  if (number < size() || !linked_libraries) return number < size();
  for (const std::string& path : std::exchange(linked_libraries, {})()) {
    const auto is_it = [&](const Loaded& loaded) {
      return loaded.module.name() == file_name_of(path);
    };
    if (std::ranges::any_of(modules_, is_it)) continue;
    // One that cannot be read only lacks names, and a missing name is reported.
    const absl::StatusOr<std::string> bytes = read_file(path, kMaxModuleBytes);
    if (bytes.ok()) add_module(*bytes, path, "").IgnoreError();
  }
  return number < size();
}

absl::StatusOr<std::uint32_t> Symbols::loader() {
  const std::string path = module(0).interpreter;
  for (std::uint32_t number = 1; number < size(); ++number) {
    if (module(number).name() == file_name_of(path)) return number;
  }
  LOCKSTEP_ASSIGN(const std::string bytes, read_file(path));
  LOCKSTEP_TRY(add_module(bytes, path, ""));
  return size() - 1;
}

std::optional<Address> Symbols::forwarded(std::uint32_t number, std::string name) {
  constexpr int kLongestChain = 8;
  for (int hops = 0; hops < kLongestChain && module(number).forwards.contains(name); ++hops) {
    const std::string target = module(number).forwards.at(name);
    name = target.substr(target.find('!') + 1);
    for (number = 0;
         reaches(number) && !names_module(target.substr(0, target.find('!')), module(number));)
      ++number;
    if (number == size()) break;
    if (const auto address = module(number).find(name)) return Address::in_module(number, *address);
  }
  return std::nullopt;
}

// As the loader finds it: a program that uses a library's variable has the one live copy of it.
std::optional<Address> Symbols::exported(const std::string& name) {
  for (std::uint32_t number = 0; reaches(number); ++number) {
    if (const auto address = module(number).find(name)) return Address::in_module(number, *address);
    if (module(number).has(name)) return std::nullopt;
    if (auto address = forwarded(number, name)) return address;
    // The only copy that an optimiser has left, such as "step.constprop.0".
    std::set<std::uint64_t> copies;
    for (const Module::Symbol& symbol : module(number).symbols) {
      const bool is_part = symbol.name.find(".cold") != std::string::npos ||
                           symbol.name.find(".part") != std::string::npos;
      if (source_name(symbol.name) == name && !is_part) copies.insert(symbol.address);
    }
    if (copies.size() == 1) return Address::in_module(number, *copies.begin());
  }
  return std::nullopt;
}

absl::StatusOr<Address> Symbols::address_of(const std::string& name) {
  const std::size_t mark = name.find('!');
  if (mark == std::string::npos) {
    if (const std::optional<Address> address = exported(name)) return *address;
    return unknown(name, false);
  }
  const std::string within = name.substr(mark + 1);
  std::vector<std::string> known;
  for (std::uint32_t number = 0; reaches(number); ++number) {
    known.push_back(module(number).name());
    if (!names_module(name.substr(0, mark), module(number))) continue;
    // A PE file's addresses count from the place that it prefers, and its offsets from its start.
    const std::uint64_t start = module(number).is_pe ? module(number).low : 0;
    if (const auto offset = parse_number(within))
      return Address::in_module(number, start + static_cast<std::uint64_t>(*offset));
    if (const auto address = module(number).find(within))
      return Address::in_module(number, *address);
    if (const auto address = forwarded(number, within)) return *address;
    return bad_input(cat(known.back(), " has no symbol '", excerpt(within, 80), "'"));
  }
  return bad_input(cat("no module '", excerpt(name.substr(0, mark), 80),
                       "' is linked or listed under \"libraries\"",
                       suggestion(name.substr(0, mark), known)));
}

absl::StatusOr<std::optional<CValue>> Symbols::value_in(std::uint32_t number,
                                                        const std::string& name,
                                                        const std::string& file) {
  LOCKSTEP_ASSIGN(DebugInfo* const debug, debug_info(number));
  std::vector<DebugInfo::Entity> all =
      debug != nullptr ? debug->find(name) : std::vector<DebugInfo::Entity>();
  std::erase_if(all, [&](const auto& entity) {
    return !is_in_file(entity, file) && !names_module(file, module(number));
  });
  if (all.empty()) return std::nullopt;
  std::vector<DebugInfo::Entity> placed = all;
  std::erase_if(placed, [](const auto& entity) { return !entity.address && !entity.constant; });
  if (std::ranges::any_of(placed, &DebugInfo::Entity::is_external)) {
    std::erase_if(placed, [](const auto& entity) { return !entity.is_external; });
  }
  const DebugInfo::Entity& first = placed.empty() ? all.front() : placed.front();
  for (const DebugInfo::Entity& other : placed) {
    if (other.address == first.address || other.file == first.file) continue;
    return bad_input(cat("'", name, "' is defined in both ", first.file, " and ", other.file,
                         "; write '", file_name_of(first.file), "'::", name));
  }
  if (first.constant)
    return CValue{first.type, Address(static_cast<std::uint64_t>(*first.constant))};
  if (std::ranges::any_of(all, &DebugInfo::Entity::is_thread_local)) {
    return bad_input(
        cat("'", name,
            "' is thread-local, so it has no one address; keep a pointer to it in a global"));
  }
  const bool may_have_moved = first.is_external && file.empty() && (number != 0 || !first.address);
  if (const auto address = may_have_moved ? exported(name) : std::nullopt)
    return CValue{first.type, *address, true};
  if (first.address) return CValue{first.type, Address::in_module(number, *first.address), true};
  return bad_input(cat("'", name, "' was optimised away; build with -O0, or declare it ",
                       first.type->kind == CType::Kind::function ? "__attribute__((noipa))"
                                                                 : "volatile or without static"));
}

absl::StatusOr<CValue> Symbols::value_of(const std::string& name, const std::string& file) {
  for (std::uint32_t number = 0; reaches(number); ++number) {
    LOCKSTEP_ASSIGN(std::optional<CValue> value, value_in(number, name, file));
    if (value) return *std::move(value);
  }
  if (file.empty()) return unknown(name, true);
  return bad_input(cat("no file '", excerpt(file, 80), "' defines '", excerpt(name, 80), "'"));
}

absl::Status Symbols::unknown(const std::string& name, bool wants_type) {
  const std::string quoted = cat("'", excerpt(name, 80), "'");
  std::vector<std::string> known;
  bool has_debug_information = false;
  for (std::uint32_t number = 0; number < size(); ++number) {
    LOCKSTEP_ASSIGN(DebugInfo* const debug, debug_info(number));
    if (module(number).has(name) && (debug == nullptr || !wants_type)) {
      return bad_input(
          wants_type ? cat(module(number).name(), " has no debug information, so ", quoted,
                           " has no type; build it with -g, name its \"debug\" file, or give an "
                           "address and a type")
                     : cat(quoted, " is defined in several files; write {\"c\": \"&'FILE'::", name,
                           "\"}"));
    }
    if (debug != nullptr && !debug->find(name).empty())
      return value_of(name).status().ok()
                 ? bad_input(cat(quoted, " has no symbol; write {\"c\": \"", name, "\"}"))
                 : value_of(name).status();
    has_debug_information |= debug != nullptr && number == 0;
    if (debug != nullptr) std::ranges::move(debug->names(), std::back_inserter(known));
    for (const Module::Symbol& symbol :
         number == 0 ? module(0).symbols : std::vector<Module::Symbol>()) {
      known.push_back(symbol.name);
    }
  }
  if (wants_type && !has_debug_information && size() > 0) {
    return bad_input(cat(module(0).name(), " has no debug information, so ", quoted,
                         " is unknown; build it with -g, or name its \"debug\" file"));
  }
  const std::string hint = suggestion(name, known);
  return bad_input(cat(quoted,
                       wants_type ? " is not in the debug information"
                                  : " is neither a number (123, 0x7B) nor a known symbol",
                       hint.ends_with('?') ? hint : ""));
}

absl::Status Symbols::require_not_inlined(const std::string& function) {
  for (std::uint32_t number = 0; number < size(); ++number) {
    LOCKSTEP_ASSIGN(DebugInfo* const debug, debug_info(number));
    if (debug == nullptr || debug->find(function).empty()) continue;
    if (!debug->was_inlined(function)) break;
    return bad_input(cat("the compiler has inlined '", function,
                         "', so the program would not stop at every call; ",
                         "declare it __attribute__((noipa)), or build with -fno-inline"));
  }
  return absl::OkStatus();
}

const CType* Symbols::find_type(const std::string& name) {
  for (std::uint32_t number = 0; reaches(number); ++number) {
    DebugInfo* const debug = debug_info(number).value_or(nullptr);
    if (const CType* type = debug != nullptr ? debug->find_type(name) : nullptr) return type;
  }
  return nullptr;
}

const CType& Symbols::pointer_to(const CType& type) {
  return made_types_.emplace_back(CType{CType::Kind::pointer, "pointer", module(0).word_size, false,
                                        [&type]() -> const CType& { return type; }});
}

const CType& Symbols::plain_type(CType::Kind kind, std::uint64_t size, bool is_signed) {
  return made_types_.emplace_back(
      CType{kind, kind == CType::Kind::none ? "void" : "number", size, is_signed});
}

std::string Symbols::name_at(std::uint32_t number, std::uint64_t address,
                             std::uint64_t size) const {
  const Module::Symbol* const symbol = module(number).symbol_at(address);
  if (symbol == nullptr) return "";
  const std::lock_guard lock(mutex_);
  DebugInfo* const debug = debug_info(number).value_or(nullptr);
  const CType* const type = debug != nullptr ? debug->type_at(symbol->address) : nullptr;
  return cat(source_name(symbol->name), path_within(type, address - symbol->address, size));
}

}  // namespace lockstep::target
