#pragma once

#include <elfutils/libdw.h>

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "oracle/memory/c_type.h"

namespace lockstep::target {

/// Turns the type entries of DWARF into CTypes, each once.
class DwarfTypes {
 public:
  /// Finds the definition of a struct that a unit only declares.
  using Definitions = std::function<std::optional<Dwarf_Die>(const std::string& name)>;

  explicit DwarfTypes(Definitions definitions) : definitions_(std::move(definitions)) {}

  /// The type that the entry is.
  const CType& type(Dwarf_Die die);
  /// The type that the entry has; void if it has none.
  const CType& type_of(Dwarf_Die die);

 private:
  CType make(Dwarf_Die die);
  CType make_array(Dwarf_Die die);
  void add_members(Dwarf_Die record, std::uint64_t offset, int depth, CType& type);
  void add_enumerators(Dwarf_Die die, CType& type);

  Definitions definitions_;
  std::map<const void*, CType> types_;
  std::deque<CType> inner_arrays_;
  const CType void_{.name = "void"};
};

/// Its name with "struct ", "union " or "enum " before it where C wants that; empty if it has none.
[[nodiscard]] std::string tagged_name(Dwarf_Die die);

[[nodiscard]] std::optional<std::uint64_t> unsigned_attribute(Dwarf_Die die, unsigned name);

/// Calls `visit` for each child of the entry.
void for_each_child(Dwarf_Die die, const std::function<void(Dwarf_Die)>& visit);

}  // namespace lockstep::target
