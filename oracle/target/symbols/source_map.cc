#include "oracle/target/symbols/source_map.h"

#include <dwarf.h>

#include <cstdio>
#include <filesystem>
#include <set>
#include <unordered_map>

#include "base/cat.h"
#include "oracle/target/symbols/dwarf_types.h"

namespace lockstep::target {
namespace {

constexpr int kDeepestEntry = 64;

std::string source_path(Dwarf_Die unit, const char* name) {
  if (name == nullptr) return "";
  Dwarf_Attribute attribute;
  const char* const folder =
      dwarf_formstring(dwarf_attr_integrate(&unit, DW_AT_comp_dir, &attribute));
  return (std::filesystem::path(folder != nullptr ? folder : "") / name).lexically_normal();
}

// The file's number counts in the unit that holds the attribute, which may be another.
Frame place_in(Dwarf_Die die, unsigned file_attribute, unsigned line_attribute) {
  Frame place{.line = unsigned_attribute(die, line_attribute).value_or(0)};
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  Dwarf_Die unit;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr_integrate(&die, file_attribute, &attribute), &number) == 0 &&
      dwarf_cu_die(attribute.cu, &unit, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) !=
          nullptr &&
      dwarf_getsrcfiles(&unit, &files, nullptr) == 0) {
    place.file = source_path(unit, dwarf_filesrc(files, number, nullptr, nullptr));
  }
  return place;
}

std::string plain_name_of(Dwarf_Die die) {
  const char* const name = dwarf_diename(&die);
  return name != nullptr ? name : "";
}

// Appends the inlined calls that hold the address, the outermost first.
void add_inlined_calls(Dwarf_Die scope, std::uint64_t address, std::vector<Dwarf_Die>& calls,
                       int depth) {
  bool is_found = depth == kDeepestEntry;
  for_each_child(scope, [&](Dwarf_Die child) {
    const int tag = dwarf_tag(&child);
    const bool is_scope = tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block;
    if (is_found || !is_scope || dwarf_haspc(&child, address) != 1) return;
    is_found = true;
    if (tag == DW_TAG_inlined_subroutine) calls.push_back(child);
    add_inlined_calls(child, address, calls, depth + 1);
  });
}

}  // namespace

struct SourceMap::Impl {
  struct Extent {
    std::uint64_t end;
    Dwarf_Die function;
    Dwarf_Die unit;  // The one with the table of lines.
  };

  void index(Dwarf_Die scope, Dwarf_Die unit, int depth) {
    if (depth == kDeepestEntry) return;
    for_each_child(scope, [&](Dwarf_Die die) {
      const int tag = dwarf_tag(&die);
      const bool is_record =
          tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
      if (dwarf_hasattr(&die, DW_AT_declaration) != 0) return;
      if (tag == DW_TAG_subprogram) add_function(die, unit);
      if (tag == DW_TAG_inlined_subroutine) inlined.insert(plain_name_of(die));
      if (is_record) records.emplace(tagged_name(die), die);
      if (tag != DW_TAG_enumeration_type && dwarf_haschildren(&die) != 0)
        index(die, unit, depth + 1);
    });
  }

  void add_function(Dwarf_Die die, Dwarf_Die unit) {
    Function function{place_in(die, DW_AT_decl_file, DW_AT_decl_line)};
    function.declaration.function = plain_name_of(die);
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &begin, &end)) > 0;) {
      if (begin == 0) continue;  // The linker has dropped this copy.
      if (!function.entry) function.entry = begin;
      extents.emplace(begin, Extent{end, die, unit});
    }
    function.number = entries.size();
    entries.push_back(die);
    functions.emplace(function.declaration.function, function);
  }

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{nullptr, std::fclose};
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf{nullptr, dwarf_end};
  std::multimap<std::string, Function> functions;
  std::vector<Dwarf_Die> entries;
  std::map<std::uint64_t, Extent> extents;
  std::set<std::string> inlined;
  std::unordered_map<std::string, Dwarf_Die> records;
  DwarfTypes types{[this](const std::string& name) {
    const auto found = records.find(name);
    return found == records.end() ? std::nullopt : std::optional(found->second);
  }};
};

SourceMap::SourceMap(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
SourceMap::~SourceMap() = default;

absl::StatusOr<std::unique_ptr<SourceMap>> SourceMap::open(const std::string& path) {
  auto impl = std::make_unique<Impl>();
  impl->file.reset(std::fopen(path.c_str(), "rbe"));
  if (!impl->file) return errno_failure(path);
  impl->dwarf.reset(dwarf_begin(fileno(impl->file.get()), DWARF_C_READ));
  if (!impl->dwarf) return bad_input(cat(path, ": cannot read its lines: ", dwarf_errmsg(-1)));
  Dwarf_CU* unit = nullptr;
  Dwarf_Die root;
  Dwarf_Die split;
  for (std::uint8_t kind = 0;
       dwarf_get_units(impl->dwarf.get(), unit, &unit, nullptr, &kind, &root, &split) == 0;) {
    impl->index(kind == DW_UT_skeleton && split.addr != nullptr ? split : root, root, 0);
  }
  for (auto& [name, function] : impl->functions) function.is_inlined = impl->inlined.contains(name);
  return std::unique_ptr<SourceMap>(new SourceMap(std::move(impl)));
}

const std::multimap<std::string, SourceMap::Function>& SourceMap::functions() const {
  return impl_->functions;
}

SourceMap::Signature SourceMap::signature(const Function& function) {
  const Dwarf_Die die = impl_->entries[function.number];
  Signature signature{.result = &impl_->types.type_of(die)};
  for_each_child(die, [&](Dwarf_Die child) {
    if (dwarf_tag(&child) != DW_TAG_formal_parameter) return;
    signature.parameters.emplace_back(plain_name_of(child), &impl_->types.type_of(child));
  });
  return signature;
}

std::vector<Frame> SourceMap::frames_at(std::uint64_t address) const {
  auto extent = impl_->extents.upper_bound(address);
  if (extent == impl_->extents.begin() || address >= (--extent)->second.end) return {};
  Dwarf_Die unit = extent->second.unit;
  std::vector<Dwarf_Die> calls = {extent->second.function};
  add_inlined_calls(calls[0], address, calls, 0);
  Frame place;
  if (Dwarf_Line* const row = dwarf_getsrc_die(&unit, address)) {
    int line = 0;
    dwarf_lineno(row, &line);
    place = {.file = source_path(unit, dwarf_linesrc(row, nullptr, nullptr)),
             .line = static_cast<std::uint64_t>(line)};
  }
  std::vector<Frame> frames;
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
    place.function = plain_name_of(*call);
    frames.push_back(std::exchange(place, place_in(*call, DW_AT_call_file, DW_AT_call_line)));
  }
  return frames;
}

}  // namespace lockstep::target
