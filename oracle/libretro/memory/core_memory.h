#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "oracle/libretro/core_state.h"
#include "oracle/memory/memory.h"

namespace lockstep {

/// Where a console's addresses lead in a core.
struct BusLayout {
  using Bytes = std::span<std::uint8_t>;

  /// As libretro's retro_memory_descriptor. One without bytes hides those after it.
  struct Region {
    Bytes bytes;
    std::uint64_t start = 0;
    std::uint64_t select = 0;
    std::uint64_t disconnect = 0;
    bool is_constant = false;
    std::string space;  ///< Empty for the main bus.
  };

  /// Addresses that show one bank of a memory, which may be no larger than they are.
  struct Window {
    std::uint64_t start = 0;
    std::uint64_t size = 0;
    std::function<Bytes()> bytes;
    /// The bank that the game has selected. May be empty, or give nothing, if that is not known.
    std::function<std::optional<std::uint64_t>()> selected;
    std::uint64_t lowest_bank = 0;
    bool is_constant = false;
  };

  /// The profile's, which see addresses as they are written.
  std::vector<Window> own_windows;
  /// From a mirror, or any other way to write an address, to the one that the rest goes by.
  std::function<std::uint64_t(std::uint64_t)> fold;
  std::vector<Window> windows;
  std::vector<Region> maps;  ///< The writable ones win over plain RAM, which wins over the others.
  Region plain_ram;
  unsigned word_size = 1;
};

/// An emulated console's bus, as far as its core shows it.
class CoreMemory final : public Memory {
 public:
  explicit CoreMemory(CoreState& state) : state_(state) {}

  void set_layout(BusLayout layout);

  absl::Status read(std::uint64_t address, std::span<std::uint8_t> bytes) override;
  absl::Status write(std::uint64_t address, std::span<const std::uint8_t> bytes) override;
  [[nodiscard]] std::uint64_t writes() const { return writes_; }

  /// All writable memory, each byte once, as canonical JSON: {ADDRESS: HEX}.
  [[nodiscard]] std::string dump() const;
  /// A hash of that, less the addresses from `first` up to `end`.
  [[nodiscard]] std::uint64_t digest(std::uint64_t first, std::uint64_t end) const;
  /// A hash of as much of it as can be read without a call into the core.
  [[nodiscard]] std::uint64_t digest_of_shown() const;

 private:
  using Region = BusLayout::Region;
  using Window = BusLayout::Window;

  [[nodiscard]] std::uint8_t* locate(std::uint64_t address, bool for_writing) const;
  [[nodiscard]] std::uint8_t* locate_in_maps(std::uint64_t address, bool for_writing) const;
  [[nodiscard]] const Window* window_at(std::uint64_t address) const;
  [[nodiscard]] std::vector<Region> distinct_ram(bool with_windows) const;
  [[nodiscard]] absl::Status missing(std::uint64_t address) const;

  CoreState& state_;
  BusLayout layout_;
  std::uint64_t swap_ = 0;  // What to flip in an address, for a byte's place in its word.
  std::uint64_t writes_ = 0;
};

}  // namespace lockstep
