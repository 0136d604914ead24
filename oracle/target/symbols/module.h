#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/status.h"

namespace lockstep::target {

/// A program or a shared library, as its file describes it. Addresses are those of the file: add
/// the module's base to get those of a process.
struct Module {
  struct Symbol {
    std::string name;
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    bool is_local = false;
    bool is_function = false;
  };

  /// A file that is neither ELF nor PE has no symbols. A damaged one is bad input.
  static absl::StatusOr<Module> read(std::string_view bytes, const std::string& path);
  /// Adds the symbols of its separate debug file.
  void add_symbols_of(const Module& other);

  /// A global name wins over local ones. Nothing for a local name that has several addresses.
  [[nodiscard]] std::optional<std::uint64_t> find(const std::string& name) const;
  [[nodiscard]] bool has(const std::string& name) const { return by_name_.contains(name); }
  /// The symbol that covers the address; null if none does.
  [[nodiscard]] const Symbol* symbol_at(std::uint64_t address) const;
  [[nodiscard]] bool holds(std::uint64_t address) const { return address >= low && address < high; }
  [[nodiscard]] std::string name() const;

  std::string path;
  std::vector<Symbol> symbols;       ///< By address.
  std::string interpreter;           ///< The dynamic loader; empty for a static program.
  std::string build_id;              ///< In hex; may be empty.
  std::string debug_link;            ///< The name of its separate debug file; may be empty.
  std::vector<std::string> imports;  ///< The DLLs that a PE file names, in lower case.
  /// "MODULE!NAME" for each name that a PE file leaves to another module.
  std::map<std::string, std::string> forwards;
  /// The address and the size of each range in which it keeps its variables.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> variables;
  std::uint32_t debug_link_crc = 0;
  std::uint64_t entry_point = 0;
  std::uint64_t program_headers = 0;  ///< Where they are loaded.
  std::uint64_t low = 0;              ///< The range of its segments.
  std::uint64_t high = 0;
  std::size_t word_size = 4;
  bool is_elf = false;
  bool is_pe = false;
  bool is_library = false;  ///< Known for PE.
  bool is_managed = false;  ///< A .NET program.
  bool is_x86 = false;
  bool big_endian = false;
  bool position_independent = false;
  bool has_debug_information = false;

 private:
  void index();

  static constexpr std::size_t kAmbiguous = SIZE_MAX;
  std::unordered_map<std::string, std::size_t> by_name_;
};

/// The name without what a compiler appends, as in "count.0" or "step.constprop.0".
[[nodiscard]] std::string_view source_name(std::string_view symbol);

/// The unsigned number of `width` bytes at `offset`, which must lie within `bytes`.
[[nodiscard]] std::uint64_t word_at(std::string_view bytes, std::size_t offset, std::size_t width,
                                    bool big_endian);

}  // namespace lockstep::target
