#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "oracle/memory/scalar.h"
#include "oracle/symbol_files/symbol_file.h"

namespace lockstep {

/// The names in the files that a profile lists under "symbols".
class SymbolTable {
 public:
  /// `node` is a path, or "MODULE!PATH" for the symbols of a library. A mistake is recorded in its
  /// document.
  void load(const JsonNode& node, const MapContext& context);

  /// Nothing if no file has the name. An error if it has several addresses, or none on the bus.
  [[nodiscard]] std::optional<absl::StatusOr<Address>> find(const std::string& name,
                                                            const MapContext& context) const;
  [[nodiscard]] std::vector<std::string> names() const;
  /// Each watch that can be read, under a name of its own.
  [[nodiscard]] const std::map<std::string, Scalar>& watches() const { return watches_; }

 private:
  struct Source {
    SymbolFile file;
    std::string module;
  };
  struct Entry {
    const Source* source;
    const FileSymbol* symbol;
  };

  static absl::StatusOr<Address> locate(const Entry& entry, const MapContext& context);
  void add_watch(const Source& source, const FileWatch& watch, const MapContext& context);

  std::vector<std::unique_ptr<Source>> sources_;
  std::multimap<std::string_view, Entry> by_name_;
  std::map<std::string, Scalar> watches_;
};

}  // namespace lockstep
