#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "oracle/target/profile.h"

namespace lockstep::target {

/// An entry of a Linux program's auxiliary vector.
enum class Auxiliary : std::uint8_t {
  program_headers = 3,
  loader_base = 7,
  entry_point = 9,
  random_bytes = 25
};
[[nodiscard]] std::optional<std::uint64_t> auxiliary_value(std::string_view vector, Auxiliary key,
                                                           const Module& program);

/// Where a profile's modules are in the running program. It reads the dynamic loader's own list, so
/// it works through any back end.
class LoadedModules {
 public:
  explicit LoadedModules(const Profile& profile) : profile_(&profile) {}

  /// For a program that is before its first instruction.
  absl::Status begin(Debuggee& debuggee);
  /// Where the loader passes whenever its list changes; nothing if the profile needs no library.
  [[nodiscard]] std::optional<std::uint64_t> notification() const { return notification_; }
  /// Call it there.
  absl::Status update(Memory& memory);

  /// As Memory::module_base.
  [[nodiscard]] std::optional<std::uint64_t> base(std::uint32_t module) const {
    return module < bases_.size() ? bases_[module] : std::nullopt;
  }
  [[nodiscard]] bool has_library(const std::string& file_name) const {
    return libraries_.contains(file_name);
  }
  /// The number of the module that holds the address.
  [[nodiscard]] std::optional<std::uint32_t> module_at(std::uint64_t address) const;

 private:
  absl::Status ask_own_loader();

  const Profile* profile_;
  Debuggee* own_loader_ = nullptr;
  std::vector<std::optional<std::uint64_t>> bases_;
  std::map<std::string, std::uint64_t> libraries_;  // By the names of their files.
  std::optional<std::uint64_t> notification_;
  std::uint64_t list_ = 0;
};

}  // namespace lockstep::target
