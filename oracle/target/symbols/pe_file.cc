#include "oracle/target/symbols/pe_file.h"

#include <algorithm>
#include <set>

#include <gelf.h>
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "base/cat.h"

namespace lockstep::target {
namespace {

constexpr std::uint64_t kPeHeaderPointer = 0x3C;
constexpr std::uint64_t kCoffSymbolSize = 18;
constexpr std::uint64_t kExecutableSection = 0x20000000;
constexpr std::uint64_t kWritableSection = 0x80000000;
constexpr std::size_t kLongestPeName = 4096;
constexpr std::size_t kMostPeSymbols = 1 << 20;
constexpr std::string_view kSlotPrefix = "__imp_";

// Every read is bounded. The first that fails is remembered, and gives 0.
class PeFile {
 public:
  struct Section {
    std::string name;
    std::uint64_t address = 0;  // From the image's base.
    std::uint64_t size = 0;
    std::uint64_t offset = 0;
    std::uint64_t stored_size = 0;
    std::uint64_t flags = 0;
  };
  enum Directory : std::uint8_t { exports = 0, imports = 1, managed_code = 14 };

  PeFile(std::string_view bytes, std::string path) : bytes_(bytes), path_(std::move(path)) {
    header = number(kPeHeaderPointer, 4);
    optional_header = header + 24;
    word_size = number(optional_header, 2) == 0x20B ? 8 : 4;
    symbol_table = number(header + 12, 4);
    symbol_count = symbol_table != 0 ? number(header + 16, 4) : 0;
    // Some tools strip the symbols, and leave their count.
    if (symbol_table + symbol_count * kCoffSymbolSize > bytes.size())
      symbol_table = symbol_count = 0;
    const std::uint64_t table = optional_header + number(header + 20, 2);
    for (std::uint64_t at = 0, count = number(header + 6, 2); at < count && status.ok(); ++at) {
      read_section(table + 40 * at);
    }
  }

  std::uint64_t number(std::uint64_t offset, std::size_t width) {
    return holds(offset, width) ? word_at(bytes_, offset, width, false) : 0;
  }
  std::string text(std::uint64_t offset, std::size_t longest = kLongestPeName) {
    const std::string_view rest = holds(offset, 1) ? bytes_.substr(offset, longest) : "";
    return std::string(rest.substr(0, rest.find('\0')));
  }
  std::string long_name(std::uint64_t offset) {
    return text(symbol_table + symbol_count * kCoffSymbolSize + offset);
  }
  // Nothing for what only exists once the program runs, as in a packed one.
  std::optional<std::uint64_t> offset_of(std::uint64_t address) {
    for (const Section& section : sections) {
      if (address - section.address < section.stored_size)
        return section.offset + address - section.address;
    }
    return address != 0 && address < number(optional_header + 60, 4) ? std::optional(address)
                                                                     : std::nullopt;
  }
  std::uint64_t number_at(std::uint64_t address, std::size_t width) {
    const std::optional<std::uint64_t> offset = offset_of(address);
    return offset ? number(*offset, width) : 0;
  }
  std::string text_at(std::uint64_t address) {
    const std::optional<std::uint64_t> offset = offset_of(address);
    return offset ? text(*offset) : "";
  }
  // Its address and its size.
  std::pair<std::uint64_t, std::uint64_t> directory(Directory index) {
    const std::uint64_t table = optional_header + (word_size == 8 ? 112 : 96);
    if (index >= number(table - 4, 4)) return {};
    return {number(table + 8 * index, 4), number(table + 8 * index + 4, 4)};
  }
  std::string_view content(const Section& section) {
    const std::uint64_t size = std::min(section.size, section.stored_size);
    return holds(section.offset, size) ? bytes_.substr(section.offset, size) : "";
  }

  absl::Status status;
  std::uint64_t header = 0;
  std::uint64_t optional_header = 0;
  std::uint64_t symbol_table = 0;
  std::uint64_t symbol_count = 0;
  std::size_t word_size = 4;
  std::vector<Section> sections;

 private:
  bool holds(std::uint64_t offset, std::uint64_t size) {
    if (offset <= bytes_.size() && size <= bytes_.size() - offset) return true;
    status.Update(bad_input(cat(path_, ": offset ", offset,
                                ": the Windows program is cut off or damaged: the file has ",
                                bytes_.size(), " bytes")));
    return false;
  }

  void read_section(std::uint64_t at) {
    Section section{text(at, 8),        number(at + 12, 4), number(at + 8, 4),
                    number(at + 20, 4), number(at + 16, 4), number(at + 36, 4)};
    // Borland's and Watcom's linkers leave the size in memory at 0.
    if (section.size == 0) section.size = section.stored_size;
    if (std::uint64_t offset = 0; symbol_table != 0 && section.name.starts_with('/') &&
                                  absl::SimpleAtoi(section.name.substr(1), &offset)) {
      section.name = long_name(offset);
    }
    sections.push_back(std::move(section));
  }

  std::string_view bytes_;
  std::string path_;
};

void read_pe_exports(PeFile& file, Module& module) {
  const auto [table, size] = file.directory(PeFile::exports);
  if (table == 0) return;
  const auto field = [&, table = table](std::uint64_t offset) {
    return file.number_at(table + offset, 4);
  };
  const auto add = [&, table = table, size = size](std::string name, std::uint64_t number) {
    const std::uint64_t address = file.number_at(field(28) + 4 * number, 4);
    if (address - table < size) {
      std::string target = file.text_at(address);
      if (const std::size_t dot = target.rfind('.'); dot != std::string::npos) target[dot] = '!';
      module.forwards[name] = std::move(target);
    } else if (address != 0) {
      module.symbols.push_back({std::move(name), module.low + address});
    }
  };
  std::vector<bool> is_named(std::min<std::uint64_t>(field(20), UINT16_MAX + 1));
  for (std::uint64_t at = 0; at < std::min<std::uint64_t>(field(24), UINT16_MAX + 1); ++at) {
    const std::uint64_t number = file.number_at(field(36) + 2 * at, 2);
    if (number >= is_named.size()) continue;
    is_named[number] = true;
    add(file.text_at(file.number_at(field(32) + 4 * at, 4)), number);
  }
  for (std::size_t number = 0; number < is_named.size(); ++number) {
    if (!is_named[number]) add(cat("ordinal_", field(16) + number), number);
  }
}

// Newer programs import from sets of functions, which are no files.
std::string real_library(std::string name) {
  absl::AsciiStrToLower(&name);
  if (!name.starts_with("api-ms-win-")) return name;
  return name.starts_with("api-ms-win-crt-") ? "ucrtbase.dll" : "kernelbase.dll";
}

void read_pe_imports(PeFile& file, Module& module) {
  const std::size_t width = file.word_size;
  for (std::uint64_t entry = file.directory(PeFile::imports).first;
       entry != 0 && file.number_at(entry + 12, 4) != 0 && module.imports.size() < UINT16_MAX;
       entry += 20) {
    const std::string library = real_library(file.text_at(file.number_at(entry + 12, 4)));
    module.imports.push_back(library);
    const std::uint64_t slots = file.number_at(entry + 16, 4);
    // Borland's linker keeps the names only in the slots.
    const std::uint64_t names = file.number_at(entry, 4) != 0 ? file.number_at(entry, 4) : slots;
    for (std::uint64_t at = 0, name = 0;
         (name = file.number_at(names + at, width)) != 0 && module.symbols.size() < kMostPeSymbols;
         at += width) {
      const bool is_ordinal = name >> (8 * width - 1) != 0;
      const std::string function =
          is_ordinal ? cat(library.substr(0, library.find('.')), "_", name & UINT16_MAX)
                     : file.text_at(name + 2);
      module.symbols.push_back({cat(kSlotPrefix, function), module.low + slots + at, width});
      if (!is_ordinal && !module.is_library)
        module.forwards.emplace(function, cat(library, "!", function));
    }
  }
}

// A 32-bit compiler writes "_name", or "_name@8" for a function that pops its arguments.
std::string undecorated(std::string name, std::size_t word_size) {
  if (word_size == 8 || !(name.starts_with('_') || name.starts_with('@'))) return name;
  return name.substr(1, name.find('@', 1) - 1);
}

void read_coff_symbols(PeFile& file, Module& module) {
  enum : std::uint8_t { kExternal = 2, kStatic = 3 };
  std::set<std::string> taken;
  for (const Module::Symbol& symbol : module.symbols) taken.insert(symbol.name);
  for (std::uint64_t index = 0; index < file.symbol_count && file.status.ok(); ++index) {
    const std::uint64_t at = file.symbol_table + index * kCoffSymbolSize;
    index += file.number(at + 17, 1);
    const std::uint64_t section = file.number(at + 12, 2) - 1;
    const std::uint64_t kind = file.number(at + 16, 1);
    if (section >= file.sections.size() || (kind != kExternal && kind != kStatic)) continue;
    const std::string spelling =
        file.number(at, 4) == 0 ? file.long_name(file.number(at + 4, 4)) : file.text(at, 8);
    std::string name = undecorated(spelling, file.word_size);
    // The stub of an import is not the way that all calls take, so its name is left to the library.
    if (name.empty() || name.starts_with('.') || spelling.starts_with(kSlotPrefix) ||
        taken.contains(name) || taken.contains(cat(kSlotPrefix, name))) {
      continue;
    }
    module.symbols.push_back({std::move(name),
                              module.low + file.sections[section].address + file.number(at + 8, 4),
                              0, kind == kStatic});
  }
}

// COFF gives no sizes, so each symbol reaches to the next. Exports alone are too few for that.
void measure_pe_symbols(const PeFile& file, Module& module) {
  std::ranges::stable_sort(module.symbols, {}, &Module::Symbol::address);
  for (Module::Symbol& symbol : module.symbols) {
    const auto section = std::ranges::find_if(file.sections, [&](const PeFile::Section& other) {
      return symbol.address - module.low - other.address < other.size;
    });
    if (section == file.sections.end()) continue;
    symbol.is_function = (section->flags & kExecutableSection) != 0;
    if (symbol.size != 0 || file.symbol_count == 0) continue;
    const auto next =
        std::ranges::upper_bound(module.symbols, symbol.address, {}, &Module::Symbol::address);
    const std::uint64_t end = module.low + section->address + section->size;
    symbol.size =
        (next == module.symbols.end() ? end : std::min(end, next->address)) - symbol.address;
  }
}

template <class Record>
void append_record(std::string& image, const Record& record) {
  image.append(reinterpret_cast<const char*>(&record), sizeof record);
}

}  // namespace

bool is_pe_file(std::string_view bytes) {
  if (!bytes.starts_with("MZ") || bytes.size() < kPeHeaderPointer + 4) return false;
  const std::uint64_t header = word_at(bytes, kPeHeaderPointer, 4, false);
  return header < bytes.size() && bytes.substr(header).starts_with(std::string_view("PE\0\0", 4));
}

absl::Status read_pe_file(std::string_view bytes, Module& module) {
  enum : std::uint16_t { kX86 = 0x14C, kAmd64 = 0x8664, kLibrary = 0x2000 };
  PeFile file(bytes, module.path);
  const std::uint64_t machine = file.number(file.header + 4, 2);
  module.is_pe = true;
  module.is_x86 = machine == kX86 || machine == kAmd64;
  module.is_library = (file.number(file.header + 22, 2) & kLibrary) != 0;
  module.is_managed = file.directory(PeFile::managed_code).first != 0;
  module.word_size = file.word_size;
  module.low = file.number(file.optional_header + 32 - file.word_size, file.word_size);
  module.high = module.low + file.number(file.optional_header + 56, 4);
  module.entry_point = module.low + file.number(file.optional_header + 16, 4);
  // The insides of Wine's own libraries would only hide the names that a program imports.
  const bool is_part_of_wine = module.is_library && file.text(0x40, 16) == "Wine builtin DLL";
  if (is_part_of_wine) file.symbol_count = 0;
  module.has_debug_information =
      !is_part_of_wine &&
      std::ranges::count(file.sections, ".debug_info", &PeFile::Section::name) > 0;
  for (const PeFile::Section& section : file.sections) {
    const bool is_the_loaders = section.name == ".idata" || section.name == ".rsrc" ||
                                section.name == ".CRT" || section.name == ".tls";
    if ((section.flags & kWritableSection) != 0 && !is_the_loaders)
      module.variables.emplace_back(module.low + section.address, section.size);
  }
  read_pe_exports(file, module);
  read_pe_imports(file, module);
  read_coff_symbols(file, module);
  measure_pe_symbols(file, module);
  return file.status;
}

absl::StatusOr<std::string> dwarf_of_pe_file(std::string_view bytes, const std::string& path) {
  PeFile file(bytes, path);
  std::string image(sizeof(Elf64_Ehdr), '\0');
  std::string names(1, '\0');
  std::vector<Elf64_Shdr> headers(1);
  const auto add = [&](std::string_view name, Elf64_Word type, auto&& content) {
    const auto name_offset = static_cast<Elf64_Word>(names.size());
    names.append(name) += '\0';
    const std::string_view data = content();
    headers.push_back({.sh_name = name_offset,
                       .sh_type = type,
                       .sh_offset = image.size(),
                       .sh_size = data.size(),
                       .sh_addralign = 1});
    image += data;
  };
  for (const PeFile::Section& section : file.sections) {
    if (section.name.starts_with(".debug_") && image.size() <= bytes.size()) {
      add(section.name, SHT_PROGBITS, [&] { return file.content(section); });
    }
  }
  LOCKSTEP_TRY(file.status);
  add(".shstrtab", SHT_STRTAB, [&] { return std::string_view(names); });
  image.resize((image.size() + 7) / 8 * 8);
  std::string header;
  append_record(header, Elf64_Ehdr{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                                               ELFDATA2LSB, EV_CURRENT},
                                   .e_type = ET_EXEC,
                                   .e_machine = EM_X86_64,
                                   .e_version = EV_CURRENT,
                                   .e_shoff = image.size(),
                                   .e_ehsize = sizeof(Elf64_Ehdr),
                                   .e_shentsize = sizeof(Elf64_Shdr),
                                   .e_shnum = static_cast<Elf64_Half>(headers.size()),
                                   .e_shstrndx = static_cast<Elf64_Half>(headers.size() - 1)});
  for (const Elf64_Shdr& section : headers) append_record(image, section);
  return image.replace(0, header.size(), header);
}

}  // namespace lockstep::target
