#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <map>
#include <span>

#include "base/os/descriptor.h"
#include "oracle/memory/memory.h"

namespace lockstep::native {

/// The memory of a traced process. The breakpoints in its code do not show.
class ProcessMemory {
 public:
  /// The first bytes of the instruction under each breakpoint.
  using Breakpoints = std::map<std::uint64_t, std::array<std::uint8_t, 8>>;

  ProcessMemory() = default;
  /// `present` are those that it has from the process that it was forked from.
  explicit ProcessMemory(pid_t id, Breakpoints present = {});

  absl::Status read(std::uint64_t address, std::span<std::uint8_t> bytes) const;
  /// Code and other read-only pages can be written too.
  absl::Status write(std::uint64_t address, std::span<const std::uint8_t> bytes);
  void fetch(std::span<BatchedMemory::Block> blocks) const;

  absl::Status add_breakpoint(std::uint64_t address);
  void remove_breakpoint(std::uint64_t address);
  [[nodiscard]] const Breakpoints& breakpoints() const { return breakpoints_; }

 private:
  void hide_breakpoints(std::uint64_t address, std::span<std::uint8_t> bytes) const;
  [[nodiscard]] bool store(std::uint64_t address, std::span<const std::uint8_t> bytes) const;

  pid_t id_ = -1;
  Descriptor file_;
  Breakpoints breakpoints_;
};

}  // namespace lockstep::native
