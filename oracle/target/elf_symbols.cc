#include "oracle/target/elf_symbols.h"

#include <elf.h>

#include <cstddef>

#include "base/cat.h"

namespace lockstep::gdb {
namespace {

// Reads with the layout of one ELF class, in the file's byte order.
template <class Header, class Section, class Entry>
class ElfReader {
 public:
  ElfReader(std::string_view file, const std::string& name, ElfSymbols& out)
      : file_(file), name_(name), out_(out) {}

  absl::Status read() {
    LOCKSTEP_ASSIGN(const std::string_view header, part(0, sizeof(Header), "header"));
    out_.word_size = sizeof(Header::e_entry);
    out_.entry_point = field(header, &Header::e_entry);
    out_.position_independent = field(header, &Header::e_type) == ET_DYN;
    LOCKSTEP_ASSIGN(sections_,
                    part(field(header, &Header::e_shoff),
                         field(header, &Header::e_shnum) * sizeof(Section), "section table"));
    for (std::size_t at = 0; at < sections_.size(); at += sizeof(Section)) {
      const std::uint64_t type = field(sections_.substr(at), &Section::sh_type);
      if (type == SHT_SYMTAB || type == SHT_DYNSYM) LOCKSTEP_TRY(read_table(sections_.substr(at)));
    }
    return absl::OkStatus();
  }

 private:
  template <class Record, class Member>
  std::uint64_t field(std::string_view record, Member Record::*member) const {
    const Record layout{};
    const auto offset =
        reinterpret_cast<const char*>(&(layout.*member)) - reinterpret_cast<const char*>(&layout);
    return word_at(record, static_cast<std::size_t>(offset), sizeof(Member), out_.big_endian);
  }

  absl::Status damaged(std::uint64_t offset, std::string_view what) const {
    return bad_input(cat(name_, ": offset ", offset, ": ", what));
  }

  absl::StatusOr<std::string_view> part(std::uint64_t offset, std::uint64_t size,
                                        std::string_view what) const {
    if (offset <= file_.size() && size <= file_.size() - offset) return file_.substr(offset, size);
    return damaged(offset, cat("the ELF ", what, " runs past the end of the file"));
  }

  absl::StatusOr<std::string_view> content(std::string_view section) const {
    return part(field(section, &Section::sh_offset), field(section, &Section::sh_size), "section");
  }

  absl::Status read_table(std::string_view section) {
    const std::uint64_t link = field(section, &Section::sh_link) * sizeof(Section);
    if (link >= sections_.size()) {
      return damaged(section.data() - file_.data(), "a symbol table has no table of names");
    }
    LOCKSTEP_ASSIGN(const std::string_view names, content(sections_.substr(link)));
    LOCKSTEP_ASSIGN(std::string_view table, content(section));
    for (; table.size() >= sizeof(Entry); table.remove_prefix(sizeof(Entry))) {
      const std::uint64_t name = field(table, &Entry::st_name);
      if (name >= names.size()) {
        return damaged(table.data() - file_.data(), "a symbol's name is outside its table");
      }
      add(table, names.substr(name, names.find('\0', name) - name));
    }
    return absl::OkStatus();
  }

  void add(std::string_view entry, std::string_view name) {
    const std::uint64_t info = field(entry, &Entry::st_info);
    const std::uint64_t section = field(entry, &Entry::st_shndx);
    if (section == SHN_UNDEF || ELF32_ST_TYPE(info) > STT_FUNC) return;
    if (section == SHN_ABS && out_.position_independent)
      return;  // It would not move with the rest.
    const ElfSymbols::Symbol symbol{field(entry, &Entry::st_value),
                                    ELF32_ST_BIND(info) == STB_LOCAL};
    ElfSymbols::Symbol& known = out_.symbols.try_emplace(std::string(name), symbol).first->second;
    if (!known.is_local) return;
    if (!symbol.is_local) known = symbol;
    if (known.address != symbol.address) known.is_ambiguous = true;
  }

  std::string_view file_;
  const std::string& name_;
  ElfSymbols& out_;
  std::string_view sections_;
};

}  // namespace

std::uint64_t word_at(std::string_view bytes, std::size_t offset, std::size_t width,
                      bool big_endian) {
  std::uint64_t word = 0;
  for (std::size_t at = 0; at < width; ++at) {
    word =
        word << 8 | static_cast<std::uint8_t>(bytes[offset + (big_endian ? at : width - 1 - at)]);
  }
  return word;
}

absl::StatusOr<ElfSymbols> ElfSymbols::read(std::string_view file, const std::string& name) {
  ElfSymbols symbols;
  if (!file.starts_with(ELFMAG) || file.size() < EI_NIDENT) return symbols;
  symbols.big_endian = file[EI_DATA] == ELFDATA2MSB;
  LOCKSTEP_TRY(file[EI_CLASS] == ELFCLASS64
                   ? ElfReader<Elf64_Ehdr, Elf64_Shdr, Elf64_Sym>(file, name, symbols).read()
                   : ElfReader<Elf32_Ehdr, Elf32_Shdr, Elf32_Sym>(file, name, symbols).read());
  return symbols;
}

std::optional<std::uint64_t> ElfSymbols::find(const std::string& name) const {
  const auto found = symbols.find(name);
  if (found == symbols.end() || found->second.is_ambiguous) return std::nullopt;
  return found->second.address;
}

}  // namespace lockstep::gdb
