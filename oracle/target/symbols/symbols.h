#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "oracle/memory/c_type.h"
#include "oracle/target/symbols/debug_info.h"
#include "oracle/target/symbols/module.h"

namespace lockstep::target {

/// The names of a program and of its libraries. Modules are numbered from 0, the program, and keep
/// their numbers. While a profile is read it is for one thread; afterwards threads may share it,
/// and use only the const methods.
class Symbols {
 public:
  /// `debug_file` may be empty: the usual places are then tried.
  absl::Status add_module(std::string_view bytes, const std::string& path,
                          const std::string& debug_file);
  /// The libraries that the program links. They are asked for only if a name is found nowhere else.
  std::function<std::vector<std::string>()> linked_libraries;

  /// A symbol, "MODULE!SYMBOL" or "MODULE!OFFSET".
  absl::StatusOr<Address> address_of(const std::string& name);
  /// A variable, a function or an enumerator. `file` narrows it to one source file or module.
  absl::StatusOr<CValue> value_of(const std::string& name, const std::string& file = "");
  /// Null if there is none.
  const CType* find_type(const std::string& name);
  const CType& pointer_to(const CType& type);
  const CType& plain_type(CType::Kind kind, std::uint64_t size, bool is_signed);
  /// An error if code stops at that function only for some of its calls.
  absl::Status require_not_inlined(const std::string& function);
  /// The number of the dynamic loader's module, which is added if need be.
  absl::StatusOr<std::uint32_t> loader();

  [[nodiscard]] std::size_t size() const { return modules_.size(); }
  [[nodiscard]] const Module& module(std::uint32_t number) const { return modules_[number].module; }
  /// The file that holds the module's debug information; empty if there is none.
  [[nodiscard]] const std::string& debug_file(std::uint32_t number) const {
    return modules_[number].debug_file;
  }
  /// Such as "states[150]" or "world.door", for an object of that size at an address of the module.
  /// Empty if no symbol covers it.
  [[nodiscard]] std::string name_at(std::uint32_t number, std::uint64_t address,
                                    std::uint64_t size) const;

 private:
  struct Loaded {
    Module module;
    std::string debug_file;
    mutable std::unique_ptr<DebugInfo> debug;
  };

  absl::Status add_debug_file(Loaded& loaded, const std::string& named);
  absl::StatusOr<DebugInfo*> debug_info(std::uint32_t number) const;
  // Whether the module exists, once the linked libraries have been added if it is past the others.
  bool reaches(std::uint32_t number);
  absl::StatusOr<std::optional<CValue>> value_in(std::uint32_t number, const std::string& name,
                                                 const std::string& file);
  std::optional<Address> exported(const std::string& name);
  std::optional<Address> forwarded(std::uint32_t number, std::string name);
  absl::Status unknown(const std::string& name, bool wants_type);

  std::deque<Loaded> modules_;
  std::deque<CType> made_types_;
  mutable std::mutex mutex_;  // libdw and the lazy types are for one thread at a time.
};

}  // namespace lockstep::target
