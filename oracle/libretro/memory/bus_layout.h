#pragma once

#include <string_view>
#include <vector>

#include "base/status.h"
#include "oracle/libretro/memory/core_memory.h"
#include "oracle/libretro/profile.h"

namespace lockstep {

/// What a loaded core shows of its memory.
struct ShownMemory {
  std::string_view core;
  std::string_view rom;
  std::vector<BusLayout::Region> maps;
  /// As retro_get_memory_data and retro_get_memory_size.
  std::function<BusLayout::Bytes(unsigned id)> plain;
};

/// Finds each memory of the profile's console in what the core shows, or else in its state. A
/// "memory" entry of the profile that the core lacks is bad input.
absl::StatusOr<BusLayout> lay_out_bus(const LibretroProfile& profile, const ShownMemory& shown,
                                      CoreState& state);

}  // namespace lockstep
