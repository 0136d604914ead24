#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::target {

inline constexpr std::uint64_t kPageBytes = 4096;

/// A part of a Linux process's address space.
struct Mapping {
  [[nodiscard]] bool holds(std::uint64_t address) const {
    return address >= begin && address < end;
  }

  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  bool is_writable = false;
  bool is_executable = false;
  std::uint64_t offset = 0;  ///< In its file.
  std::string name;          ///< A path, a name such as "[heap]", or empty.
};

/// Reads the text of /proc/PID/maps.
[[nodiscard]] std::vector<Mapping> parse_mappings(const std::string& text);

}  // namespace lockstep::target
