#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "oracle/memory/memory.h"

namespace lockstep {

/// An emulated console's bus, as far as its core shows it.
class CoreMemory final : public Memory {
 public:
  /// As libretro's retro_memory_descriptor.
  struct Region {
    std::span<std::uint8_t> bytes;
    std::uint64_t start = 0;
    std::uint64_t select = 0;
    std::uint64_t disconnect = 0;
    bool is_constant = false;
  };

  /// The core's memory maps. The writable ones win over plain RAM, which wins over the others.
  void set_maps(std::vector<Region> maps);
  void set_plain_ram(std::vector<Region> ram, bool swaps_bytes);

  absl::Status read(std::uint64_t address, std::span<std::uint8_t> bytes) override;
  absl::Status write(std::uint64_t address, std::span<const std::uint8_t> bytes) override;

  /// All writable memory, each byte once, as canonical JSON: {ADDRESS: HEX}.
  [[nodiscard]] std::string dump() const;

 private:
  void arrange();
  [[nodiscard]] std::uint8_t* locate(std::uint64_t address, bool for_writing) const;
  [[nodiscard]] std::vector<Region> distinct_ram() const;
  [[nodiscard]] absl::Status missing(std::uint64_t address) const;

  std::vector<Region> maps_;
  std::vector<Region> plain_ram_;
  std::vector<Region> by_priority_;
  bool swaps_bytes_ = false;
};

}  // namespace lockstep
