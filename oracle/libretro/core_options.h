#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "oracle/libretro/profile.h"

struct retro_variable;

namespace lockstep {

/// A core's options: the profile's choices, then those that its devices need, then the defaults.
class CoreOptions {
 public:
  explicit CoreOptions(const LibretroProfile& profile) : profile_(profile) {}

  /// Takes the core's list, which ends with a null key.
  void declare(const retro_variable* options);
  /// Null if there is no such option.
  [[nodiscard]] const char* value_of(const std::string& name) const;
  /// Bad input if the profile has a name or a value that the core lacks.
  [[nodiscard]] absl::Status check() const;

  /// If an option makes the core drop opposite directions: what the profile should say instead.
  [[nodiscard]] std::optional<std::string> remedy_for_opposites() const;
  [[nodiscard]] bool can_choose_opposites() const;

 private:
  [[nodiscard]] const char* needed_value(const std::string& name,
                                         const std::vector<std::string>& choices) const;

  const LibretroProfile& profile_;
  std::map<std::string, std::vector<std::string>> choices_;  // The default comes first.
};

}  // namespace lockstep
