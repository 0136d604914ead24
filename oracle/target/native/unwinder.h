#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "oracle/target/native/tracer.h"

namespace lockstep::native {

/// Walks the stack of a traced thread by its call frame information, which stripping keeps.
class Unwinder {
 public:
  Unwinder();
  ~Unwinder();

  /// An address within each call that is in progress, the innermost first. The first is the
  /// thread's own, less `behind`. `mappings` is the text of the process's /proc/PID/maps.
  [[nodiscard]] std::vector<std::uint64_t> stack(Tracer& tracer, const std::string& mappings,
                                                 std::uint64_t behind);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lockstep::native
