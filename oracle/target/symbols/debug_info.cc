#include "oracle/target/symbols/debug_info.h"

#include <dwarf.h>

#include <cstdio>
#include <set>
#include <unordered_map>

#include "base/cat.h"
#include "base/os/file.h"
#include "oracle/target/symbols/dwarf_types.h"
#include "oracle/target/symbols/pe_file.h"

namespace lockstep::target {
namespace {

constexpr int kMaxScopeDepth = 64;

// The one operation of a variable that has a fixed place.
std::optional<std::uint64_t> static_address(Dwarf_Die die, bool& is_thread_local) {
  Dwarf_Attribute attribute;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (dwarf_getlocation(dwarf_attr(&die, DW_AT_location, &attribute), &operations, &count) != 0 ||
      count == 0) {
    return std::nullopt;
  }
  const unsigned last = operations[count - 1].atom;
  is_thread_local = last == DW_OP_form_tls_address || last == DW_OP_GNU_push_tls_address;
  if (count == 1 && last == DW_OP_addr) return operations[0].number;
  Dwarf_Attribute indexed;
  Dwarf_Addr address = 0;
  const bool is_indexed = count == 1 && (last == DW_OP_addrx || last == DW_OP_GNU_addr_index) &&
                          dwarf_getlocation_attr(&attribute, operations, &indexed) == 0 &&
                          dwarf_formaddr(&indexed, &address) == 0;
  return is_indexed ? std::optional(address) : std::nullopt;
}

std::optional<std::uint64_t> entry_address(Dwarf_Die die) {
  Dwarf_Addr address = 0;
  Dwarf_Addr base = 0;
  Dwarf_Addr end = 0;
  // A function with a cold part has ranges, of which the first holds its entry.
  const bool has_code =
      dwarf_entrypc(&die, &address) == 0 || dwarf_ranges(&die, 0, &base, &address, &end) > 0;
  return has_code && address != 0 ? std::optional(address) : std::nullopt;
}

// The declaration or the abstract entry that this one completes.
std::optional<Dwarf_Die> origin_of(Dwarf_Die die) {
  for (const unsigned name : {DW_AT_specification, DW_AT_abstract_origin}) {
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    if (dwarf_formref_die(dwarf_attr(&die, name, &attribute), &origin) != nullptr) return origin;
  }
  return std::nullopt;
}

}  // namespace

struct DebugInfo::Impl {
  struct Entry {
    Dwarf_Die die;
    Dwarf_Die owner;  // An enumerator's type.
    const char* file;
  };

  void index_scope(Dwarf_Die scope, const std::string& prefix, const char* file, int depth) {
    if (depth == kMaxScopeDepth) return;
    for_each_child(scope, [&](Dwarf_Die die) {
      const int tag = dwarf_tag(&die);
      const char* const bare = dwarf_diename(&die);
      const std::string name = bare == nullptr ? "" : qualified(die, prefix + bare);
      const std::string inner = name.empty() ? prefix : name + "::";
      const bool is_declared = dwarf_hasattr(&die, DW_AT_declaration) != 0;
      if (tag == DW_TAG_variable || (tag == DW_TAG_member && is_declared)) {
        index_variable(die, name, file, in_function > 0);
      } else if (tag == DW_TAG_subprogram) {
        if (!prefix.empty() || origin_of(die)) scoped_names[die.addr] = name;
        if (is_declared) return;
        entities.emplace(name, Entry{die, die, file});
        ++in_function;
        index_scope(die, inner, file, depth + 1);
        --in_function;
      } else if (tag == DW_TAG_inlined_subroutine) {
        inlined.insert(name);
        index_scope(die, inner, file, depth + 1);
      } else if (tag == DW_TAG_namespace || tag == DW_TAG_lexical_block) {
        index_scope(die, inner, file, depth + 1);
      } else if (!is_declared) {
        index_type(die, name, prefix, file, depth);
      }
    });
  }

  // A definition stands outside the scope of its declaration.
  std::string qualified(Dwarf_Die die, std::string plain) {
    const std::optional<Dwarf_Die> origin = origin_of(die);
    if (!origin) return plain;
    const auto known = scoped_names.find(origin->addr);
    if (known != scoped_names.end()) return known->second;
    return dwarf_tag(&die) == DW_TAG_variable ? plain : dwarf_diename(&die);
  }

  void index_variable(Dwarf_Die die, const std::string& name, const char* file, bool is_local) {
    bool is_thread_local = false;
    const std::optional<std::uint64_t> address = static_address(die, is_thread_local);
    if (is_local && !address) return;
    if (name.find(':') != std::string::npos) scoped_names[die.addr] = name;
    entities.emplace(name, Entry{die, die, file});
    if (address) variables_at.emplace(*address, die);
  }

  void index_type(Dwarf_Die die, const std::string& name, const std::string& prefix,
                  const char* file, int depth) {
    const int tag = dwarf_tag(&die);
    const bool is_record =
        tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
    if (!is_record && tag != DW_TAG_enumeration_type && tag != DW_TAG_typedef &&
        tag != DW_TAG_base_type)
      return;
    if (!name.empty()) {
      type_names.emplace(tagged_name(die), die);
      (tag == DW_TAG_typedef || tag == DW_TAG_base_type ? type_names : bare_tags)
          .emplace(name, die);
    }
    if (is_record && !name.empty()) index_scope(die, name + "::", file, depth + 1);
    if (tag != DW_TAG_enumeration_type) return;
    const std::string scope = dwarf_hasattr(&die, DW_AT_enum_class) != 0 ? name + "::" : prefix;
    for_each_child(die, [&](Dwarf_Die enumerator) {
      const char* const own = dwarf_diename(&enumerator);
      // Every unit that includes the header has the same ones.
      if (own != nullptr && !entities.contains(scope + own))
        entities.emplace(scope + own, Entry{enumerator, die, file});
    });
  }

  Entity entity_of(Entry entry) {
    Entity entity{.file = entry.file,
                  .is_external = dwarf_hasattr_integrate(&entry.die, DW_AT_external) != 0};
    const int tag = dwarf_tag(&entry.die);
    if (tag == DW_TAG_enumerator) {
      entity.type = &types.type(entry.owner);
      for (const auto& [number, name] : entity.type->enumerators) {
        if (name == dwarf_diename(&entry.die)) entity.constant = number;
      }
    } else if (tag == DW_TAG_subprogram) {
      entity.type = &types.type(entry.die);
      entity.address = entry_address(entry.die);
    } else {
      entity.type = &types.type_of(entry.die);
      entity.address = static_address(entry.die, entity.is_thread_local);
    }
    return entity;
  }

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{nullptr, std::fclose};
  std::string image;  // For a PE file.
  std::unique_ptr<Elf, int (*)(Elf*)> elf{nullptr, elf_end};
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf{nullptr, dwarf_end};
  std::multimap<std::string, Entry> entities;
  std::unordered_map<std::string, Dwarf_Die> type_names;
  std::unordered_map<std::string, Dwarf_Die> bare_tags;  // As C++ spells them.
  std::unordered_map<std::uint64_t, Dwarf_Die> variables_at;
  std::unordered_map<const void*, std::string> scoped_names;
  std::set<std::string> inlined;
  int in_function = 0;
  DwarfTypes types{[this](const std::string& name) -> std::optional<Dwarf_Die> {
    const auto found = type_names.find(name);
    return found == type_names.end() ? std::nullopt : std::optional(found->second);
  }};
};

DebugInfo::DebugInfo(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
DebugInfo::~DebugInfo() = default;

absl::StatusOr<std::unique_ptr<DebugInfo>> DebugInfo::open(const std::string& path) {
  constexpr std::size_t kLargestPeFile = std::size_t{2} << 30;
  auto impl = std::make_unique<Impl>();
  impl->file.reset(std::fopen(path.c_str(), "rbe"));
  if (!impl->file) return errno_failure(path);
  if (std::fgetc(impl->file.get()) == 'M') {
    LOCKSTEP_ASSIGN(const std::string bytes, read_file(path, kLargestPeFile));
    LOCKSTEP_ASSIGN(impl->image, dwarf_of_pe_file(bytes, path));
    elf_version(EV_CURRENT);
    impl->elf.reset(elf_memory(impl->image.data(), impl->image.size()));
  }
  impl->dwarf.reset(impl->elf ? dwarf_begin_elf(impl->elf.get(), DWARF_C_READ, nullptr)
                              : dwarf_begin(fileno(impl->file.get()), DWARF_C_READ));
  if (!impl->dwarf)
    return bad_input(cat(path, ": cannot read its debug information: ", dwarf_errmsg(-1)));
  Dwarf_CU* unit = nullptr;
  Dwarf_Die root;
  Dwarf_Die split;
  for (std::uint8_t kind = 0;
       dwarf_get_units(impl->dwarf.get(), unit, &unit, nullptr, &kind, &root, &split) == 0;) {
    if (kind == DW_UT_skeleton && split.addr != nullptr) root = split;
    const char* const file = dwarf_diename(&root);
    impl->index_scope(root, "", file != nullptr ? file : "", 0);
  }
  return std::unique_ptr<DebugInfo>(new DebugInfo(std::move(impl)));
}

std::vector<DebugInfo::Entity> DebugInfo::find(const std::string& name) {
  std::vector<Entity> found;
  for (auto [entry, end] = impl_->entities.equal_range(name); entry != end; ++entry) {
    found.push_back(impl_->entity_of(entry->second));
  }
  return found;
}

const CType* DebugInfo::find_type(const std::string& name) {
  for (const auto* names : {&impl_->type_names, &impl_->bare_tags}) {
    if (const auto found = names->find(name); found != names->end())
      return &impl_->types.type(found->second);
  }
  return nullptr;
}

const CType* DebugInfo::type_at(std::uint64_t address) {
  const auto found = impl_->variables_at.find(address);
  return found == impl_->variables_at.end() ? nullptr : &impl_->types.type_of(found->second);
}

bool DebugInfo::was_inlined(const std::string& function) {
  return impl_->inlined.contains(function);
}

std::vector<std::string> DebugInfo::names() const {
  std::vector<std::string> all;
  for (const auto& [name, entry] : impl_->entities) {
    if (!name.empty() && (all.empty() || all.back() != name)) all.push_back(name);
  }
  return all;
}

}  // namespace lockstep::target
