#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/status.h"

namespace lockstep::gdb {

/// The addresses that an ELF file gives names to, in its full and in its dynamic symbol table.
struct ElfSymbols {
  /// A file that is not ELF has no symbols. A damaged one is bad input.
  static absl::StatusOr<ElfSymbols> read(std::string_view file, const std::string& name);

  /// A global name wins over local ones. Nothing for a local name that has several addresses.
  [[nodiscard]] std::optional<std::uint64_t> find(const std::string& name) const;

  struct Symbol {
    std::uint64_t address = 0;
    bool is_local = false;
    bool is_ambiguous = false;
  };
  std::unordered_map<std::string, Symbol> symbols;
  std::uint64_t entry_point = 0;
  std::size_t word_size = 4;
  bool big_endian = false;
  bool position_independent = false;
};

/// The unsigned number of `width` bytes at `offset`, which must lie within `bytes`.
[[nodiscard]] std::uint64_t word_at(std::string_view bytes, std::size_t offset, std::size_t width,
                                    bool big_endian);

}  // namespace lockstep::gdb
