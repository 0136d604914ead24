#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "oracle/memory/watch.h"
#include "oracle/target/inspection.h"

namespace lockstep::target {

/// The pages of a program's writable memory at one moment, by their addresses.
using MemoryImage = std::map<std::uint64_t, std::vector<std::uint8_t>>;

/// All of it, or the pages that hold the ranges. A stub that cannot list its memory needs those.
absl::StatusOr<MemoryImage> read_image(Run& run, std::span<const AddressRange> ranges);

/// As a profile would spell it, such as "$base+0x4010"; empty unless it is in a module.
[[nodiscard]] std::string static_address_text(Inspectable& program, std::uint64_t address);

}  // namespace lockstep::target
