#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"

namespace lockstep {

struct FileSymbol {
  std::string name;
  /// On the processor's bus, as the program was linked; or else an offset in `memory`.
  std::uint64_t address = 0;
  std::size_t line = 0;
  std::optional<std::uint32_t> bank;
  std::string memory;        ///< An emulator's name for one of the console's memories.
  bool is_constant = false;  ///< It does not move when the program is loaded elsewhere.
  bool is_alias = false;     ///< A shorter name, which yields to a symbol that is spelled so.
};

/// One line of an emulator's RAM watch. Its name is its note, and may be empty.
struct FileWatch {
  enum class Order : std::uint8_t { little, big, native, swapped };

  FileSymbol symbol;
  unsigned width = 1;
  char format = 'u';  ///< 'u', 'i' or 'f'.
  Order order = Order::native;
};

/// The names that an assembler, a linker or an emulator wrote. docs/symbols.md lists the formats.
struct SymbolFile {
  /// A file that names nothing is bad input.
  static absl::StatusOr<SymbolFile> load(const std::string& path);

  std::string path;
  std::string system;  ///< As a libretro profile names it; empty unless the file says.
  std::vector<FileSymbol> symbols;
  std::vector<FileWatch> watches;
};

}  // namespace lockstep
