#pragma once

#include <string>
#include <string_view>

#include "oracle/target/symbols/module.h"

namespace lockstep::target {

/// Whether it is a 32-bit or 64-bit Windows program or library.
[[nodiscard]] bool is_pe_file(std::string_view bytes);

/// Its symbols are its exports, "__imp_NAME" for each import's slot, and any COFF symbols.
absl::Status read_pe_file(std::string_view bytes, Module& module);

/// An ELF image that holds only the file's DWARF sections, since libdw reads no other container.
absl::StatusOr<std::string> dwarf_of_pe_file(std::string_view bytes, const std::string& path);

}  // namespace lockstep::target
