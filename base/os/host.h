#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <vector>
#include "base/status.h"

// This machine, and this process on it.
namespace lockstep {

/// As uname gives them.
struct HostNames {
  std::string system;
  std::string release;
  std::string version;
  std::string machine;
};
[[nodiscard]] HostNames host_names();

/// The machine's memory, or the lower limit that a container or a batch system has set.
[[nodiscard]] std::uint64_t usable_memory_bytes();
[[nodiscard]] std::uint64_t resident_bytes();

[[nodiscard]] int own_process_id();
[[nodiscard]] std::vector<std::string> environment_names();
/// Makes the folder this process's working folder and its home.
absl::Status move_home_to(const std::string& folder);
/// The calling thread's C locale is UTF-8 until the result ends.
[[nodiscard]] std::shared_ptr<void> use_utf8_locale();

}  // namespace lockstep
