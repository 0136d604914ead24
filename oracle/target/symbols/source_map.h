#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "oracle/memory/c_type.h"

namespace lockstep::target {

/// A place in code. What is not known is empty or 0.
struct Frame {
  std::string function;
  std::string file;
  std::uint64_t line = 0;
  std::string module;        ///< The path of the program or the library.
  std::uint64_t offset = 0;  ///< The address in that file.
};

/// The functions and source lines of one module, from its DWARF. It is for one thread at a time.
/// Addresses are the file's.
class SourceMap {
 public:
  struct Function {
    Frame declaration;
    std::optional<std::uint64_t> entry;  ///< None if it has only been inlined.
    bool is_inlined = false;             ///< At some call of a function of this name.
    std::size_t number = 0;
  };
  struct Signature {
    std::vector<std::pair<std::string, const CType*>> parameters;
    const CType* result = nullptr;
  };

  static absl::StatusOr<std::unique_ptr<SourceMap>> open(const std::string& path);
  ~SourceMap();

  /// By their names without a scope.
  [[nodiscard]] const std::multimap<std::string, Function>& functions() const;
  [[nodiscard]] Signature signature(const Function& function);
  /// The innermost first, with one for each inlined call. Empty if no function holds the address.
  [[nodiscard]] std::vector<Frame> frames_at(std::uint64_t address) const;

 private:
  struct Impl;
  explicit SourceMap(std::unique_ptr<Impl> impl);
  std::unique_ptr<Impl> impl_;
};

}  // namespace lockstep::target
