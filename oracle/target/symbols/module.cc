#include "oracle/target/symbols/module.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>

#include <algorithm>

#include "base/cat.h"
#include "base/os/file.h"
#include "base/text.h"
#include "oracle/target/symbols/pe_file.h"

namespace lockstep::target {
namespace {

class ElfReader {
 public:
  ElfReader(std::string_view bytes, Module& module) : bytes_(bytes), module_(module) {}

  absl::Status read() {
    elf_version(EV_CURRENT);
    // libelf only reads an image in memory, though its signature does not say so.
    elf_.reset(elf_memory(const_cast<char*>(bytes_.data()), bytes_.size()));
    if (!elf_ || gelf_getehdr(elf_.get(), &header_) == nullptr) return damaged(0, elf_errmsg(-1));
    if (header_.e_shoff > bytes_.size() ||
        std::uint64_t{header_.e_shnum} * header_.e_shentsize > bytes_.size() - header_.e_shoff) {
      return damaged(header_.e_shoff, "the ELF section table runs past the end of the file");
    }
    module_.is_elf = true;
    module_.is_x86 = header_.e_machine == EM_386 || header_.e_machine == EM_X86_64;
    module_.word_size = header_.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    module_.big_endian = header_.e_ident[EI_DATA] == ELFDATA2MSB;
    module_.position_independent = header_.e_type == ET_DYN;
    module_.entry_point = header_.e_entry;
    read_segments();
    read_links();
    return read_sections();
  }

 private:
  absl::Status damaged(std::uint64_t offset, std::string_view what) const {
    return bad_input(cat(module_.path, ": offset ", offset, ": ", what));
  }

  void read_segments() {
    module_.low = UINT64_MAX;
    GElf_Phdr segment;
    for (int at = 0; gelf_getphdr(elf_.get(), at, &segment) != nullptr; ++at) {
      if (segment.p_type == PT_INTERP && segment.p_offset < bytes_.size()) {
        const std::string_view text = bytes_.substr(segment.p_offset, segment.p_filesz);
        module_.interpreter = text.substr(0, text.find('\0'));
      }
      if (segment.p_type != PT_LOAD) continue;
      if (header_.e_phoff - segment.p_offset < segment.p_filesz) {
        module_.program_headers = segment.p_vaddr + header_.e_phoff - segment.p_offset;
      }
      module_.low = std::min(module_.low, segment.p_vaddr - segment.p_offset);
      module_.high = std::max(module_.high, segment.p_vaddr + segment.p_memsz);
    }
  }

  void read_links() {
    const void* id = nullptr;
    if (const ssize_t size = dwelf_elf_gnu_build_id(elf_.get(), &id); size > 0) {
      module_.build_id = to_hex({static_cast<const char*>(id), static_cast<std::size_t>(size)});
    }
    if (const char* link = dwelf_elf_gnu_debuglink(elf_.get(), &module_.debug_link_crc)) {
      module_.debug_link = link;
    }
  }

  absl::Status read_sections() {
    std::size_t names = 0;
    elf_getshdrstrndx(elf_.get(), &names);
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
      GElf_Shdr header;
      if (gelf_getshdr(section, &header) == nullptr)
        return damaged(header_.e_shoff, elf_errmsg(-1));
      const char* const name = elf_strptr(elf_.get(), names, header.sh_name);
      module_.has_debug_information |=
          name != nullptr && std::string_view(name).ends_with("debug_info");
      if (name != nullptr &&
          (std::string_view(name) == ".data" || std::string_view(name) == ".bss")) {
        module_.variables.emplace_back(header.sh_addr, header.sh_size);
      }
      if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM) continue;
      Elf_Data* const table = elf_getdata(section, nullptr);
      if (table == nullptr) return damaged(header.sh_offset, elf_errmsg(-1));
      GElf_Sym entry;
      for (int at = 0; gelf_getsym(table, at, &entry) != nullptr; ++at) {
        const char* const symbol = elf_strptr(elf_.get(), header.sh_link, entry.st_name);
        if (symbol == nullptr)
          return damaged(header.sh_offset, "a symbol's name is outside its table");
        add(symbol, entry);
      }
    }
    return absl::OkStatus();
  }

  void add(std::string_view name, const GElf_Sym& entry) {
    const unsigned type = GELF_ST_TYPE(entry.st_info);
    if (name.empty() || entry.st_shndx == SHN_UNDEF || type > STT_FUNC) return;
    // An absolute symbol would not move with the rest.
    if (entry.st_shndx == SHN_ABS && module_.position_independent) return;
    // On Arm, the lowest bit of a function's value only says that its code is Thumb.
    const bool is_marked = header_.e_machine == EM_ARM && type == STT_FUNC;
    module_.symbols.push_back({std::string(name.substr(0, name.find('@'))),
                               is_marked ? entry.st_value & ~std::uint64_t{1} : entry.st_value,
                               entry.st_size, GELF_ST_BIND(entry.st_info) == STB_LOCAL,
                               type == STT_FUNC});
  }

  std::string_view bytes_;
  Module& module_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
  GElf_Ehdr header_{};
};

}  // namespace

absl::StatusOr<Module> Module::read(std::string_view bytes, const std::string& path) {
  Module module;
  module.path = path;
  if (bytes.starts_with(ELFMAG)) LOCKSTEP_TRY(ElfReader(bytes, module).read());
  if (is_pe_file(bytes)) LOCKSTEP_TRY(read_pe_file(bytes, module));
  module.index();
  return module;
}

void Module::add_symbols_of(const Module& other) {
  symbols.insert(symbols.end(), other.symbols.begin(), other.symbols.end());
  index();
}

void Module::index() {
  // Among the names of one address the last is shown, so that is the widest, and then the plainest.
  std::ranges::stable_sort(symbols, [](const Symbol& a, const Symbol& b) {
    return std::tuple(a.address, a.size, b.name.size()) <
           std::tuple(b.address, b.size, a.name.size());
  });
  by_name_.clear();
  for (const bool locals : {false, true}) {
    for (std::size_t at = 0; at < symbols.size(); ++at) {
      const Symbol& symbol = symbols[at];
      if (symbol.is_local != locals) continue;
      std::size_t& known = by_name_.try_emplace(symbol.name, at).first->second;
      if (known != kAmbiguous && symbols[known].is_local &&
          symbols[known].address != symbol.address) {
        known = kAmbiguous;
      }
    }
  }
}

std::optional<std::uint64_t> Module::find(const std::string& name) const {
  const auto found = by_name_.find(name);
  if (found == by_name_.end() || found->second == kAmbiguous) return std::nullopt;
  return symbols[found->second].address;
}

const Module::Symbol* Module::symbol_at(std::uint64_t address) const {
  auto symbol = std::ranges::upper_bound(symbols, address, {}, &Symbol::address);
  while (symbol != symbols.begin() && (--symbol)->size == 0) {
  }
  const bool covers = symbol != symbols.end() && address - symbol->address < symbol->size;
  return covers ? &*symbol : nullptr;
}

std::string Module::name() const { return file_name_of(path); }

std::string_view source_name(std::string_view symbol) {
  return symbol.substr(0, symbol.find('.', 1));
}

std::uint64_t word_at(std::string_view bytes, std::size_t offset, std::size_t width,
                      bool big_endian) {
  std::uint64_t word = 0;
  for (std::size_t at = 0; at < width; ++at) {
    word =
        word << 8 | static_cast<std::uint8_t>(bytes[offset + (big_endian ? at : width - 1 - at)]);
  }
  return word;
}

}  // namespace lockstep::target
