#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "oracle/memory/c_type.h"

namespace lockstep::target {

/// The DWARF of one module, by name. It is for one thread at a time. Addresses are the file's.
class DebugInfo {
 public:
  /// A variable, a function or an enumerator.
  struct Entity {
    const CType* type = nullptr;
    std::string file;  ///< Of its unit.
    std::optional<std::uint64_t> address;
    std::optional<WideInteger> constant;
    bool is_external = false;
    bool is_thread_local = false;
  };

  static absl::StatusOr<std::unique_ptr<DebugInfo>> open(const std::string& path);
  ~DebugInfo();

  /// Every definition of the name. A function's static is "FUNCTION::NAME", and C++ names have
  /// their scopes. A variable that is only declared has a type and no address.
  [[nodiscard]] std::vector<Entity> find(const std::string& name);
  /// A typedef, or a name such as "struct door"; null if there is none.
  [[nodiscard]] const CType* find_type(const std::string& name);
  /// The type of the variable that starts at the address; null if there is none.
  [[nodiscard]] const CType* type_at(std::uint64_t address);
  /// Whether the compiler has copied the function into a caller.
  [[nodiscard]] bool was_inlined(const std::string& function);
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  struct Impl;
  explicit DebugInfo(std::unique_ptr<Impl> impl);
  std::unique_ptr<Impl> impl_;
};

}  // namespace lockstep::target
