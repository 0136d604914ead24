#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "oracle/target/mappings.h"
#include "oracle/target/native/tracer.h"

namespace lockstep::native {

struct MemoryRange {
  [[nodiscard]] bool holds(std::uint64_t byte) const { return byte - address < size; }

  std::uint64_t address = 0;
  std::uint64_t size = 0;
};

/// Makes a traced program stop after each write to some ranges, and perhaps after others nearby.
/// It uses debug registers if there are enough, and else takes away the right to write the pages.
class WriteWatch {
 public:
  /// `scratch` is code that never runs again; 0 if there is none yet, which rules out protection.
  /// The tracer must outlive this, or else have ended.
  absl::Status begin(Tracer& tracer, std::span<const MemoryRange> ranges,
                     std::span<const target::Mapping> mappings, std::uint64_t scratch,
                     bool protects_pages);
  absl::Status end(Tracer& tracer);

  /// Whether the stop is one of its own.
  [[nodiscard]] bool has_made(const target::Stop& stop) const;
  [[nodiscard]] bool uses_pages() const { return !pages_.empty(); }
  /// Whether some of the ranges are not watched.
  [[nodiscard]] bool is_partial() const { return is_partial_; }

 private:
  absl::Status protect(Tracer& tracer, Thread& thread, std::uint64_t page, bool is_writable);
  absl::StatusOr<std::optional<target::Stop>> step_over(Tracer& tracer, Thread& thread);

  std::vector<target::Watchpoint> others_;
  std::vector<target::Watchpoint> own_;
  std::map<std::uint64_t, bool> pages_;  // Each with whether it is executable.
  std::uint64_t scratch_ = 0;
  bool is_partial_ = false;
};

/// The fewest watchpoints that cover exactly these bytes.
[[nodiscard]] std::vector<target::Watchpoint> watchpoints_for(std::span<const MemoryRange> ranges,
                                                              std::size_t word_size);

}  // namespace lockstep::native
