#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/status.h"

// What BizHawk and Mesen call the consoles and their memories.
namespace lockstep {

/// A libretro profile's name for one of BizHawk's or stable-retro's platforms; empty if it has
/// none.
[[nodiscard]] std::string system_of_platform(std::string_view platform);

[[nodiscard]] bool is_memory_name(std::string_view name);

struct BusPlace {
  std::uint64_t address = 0;
  std::optional<std::uint32_t> bank;
};

/// Where the processor sees a byte of a named memory. `system` may be empty.
absl::StatusOr<BusPlace> place_on_bus(std::string_view system, std::string_view memory,
                                      std::uint64_t offset);

}  // namespace lockstep
