#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "oracle/runtime.h"

namespace lockstep {

struct ThroughputOptions {
  Start start;
  /// If given, its commands are played instead of random ones, and its replay is timed too.
  std::string trace;
  std::vector<Command> alphabet;
  std::chrono::milliseconds time_each{1000};
  unsigned threads = 0;  ///< For the traversal, as in TraversalOptions.
};

/// Rates are for one second. One that the runtime cannot give is empty.
struct Throughput {
  std::string scenario;
  std::uint64_t steps = 0;
  std::uint64_t ticks = 0;
  std::optional<std::uint64_t> hashes;  ///< The canonical form and its SHA-256.
  std::optional<std::uint64_t> replayed_frames;
  std::optional<std::uint64_t> states;  ///< Distinct ones, found by an exact traversal.
  std::size_t state_bytes = 0;          ///< Of the canonical form, on average.
};

absl::StatusOr<Throughput> measure_throughput(const Runtime& runtime,
                                              const ThroughputOptions& options);

}  // namespace lockstep
