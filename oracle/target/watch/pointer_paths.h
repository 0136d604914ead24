#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "oracle/target/watch/memory_image.h"

namespace lockstep::target {

/// Finds the chains of pointers that lead from static data to an address on the heap.
class PointerPaths {
 public:
  /// The program must stay where it is.
  PointerPaths(Inspectable& program, const MemoryImage& image);

  /// As a profile would spell them, such as "[[$base+0x4010]+0x18]+0x4". Those that stray least
  /// from their pointers come first.
  [[nodiscard]] std::vector<std::string> to(std::uint64_t address) const;

 private:
  struct Pointer {
    std::uint64_t value;
    std::uint64_t place;
  };

  Inspectable& program_;
  std::vector<Pointer> pointers_;  // By value.
};

}  // namespace lockstep::target
