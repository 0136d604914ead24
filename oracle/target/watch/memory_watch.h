#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "oracle/memory/watch.h"
#include "oracle/target/inspection.h"

namespace lockstep::target {

/// What a number must do to stay a candidate. Steps are counted from the reset, which is 0.
struct WatchFilter {
  enum class Kind : std::uint8_t { value, change, changed, unchanged, increased, decreased };

  /// "NUMBER" or "NUMBER@STEP".
  static absl::StatusOr<WatchFilter> of_value(const std::string& text);
  /// "increased", "decreased", "changed", "unchanged" or a number, with or without "@FROM-TO".
  static absl::StatusOr<WatchFilter> of_change(const std::string& text);

  Kind kind = Kind::value;
  WideInteger number = 0;
  std::uint64_t from = 0;
  std::optional<std::uint64_t> to;  ///< By default the last step.
};

struct MemoryWatchOptions {
  WatchOptions common;
  std::string type = "<i4";
  std::vector<WatchFilter> filters;
  bool finds_paths = false;
};

using NextCommand = std::function<absl::StatusOr<std::optional<Command>>(Session&)>;

/// As `watch`, on every number in the writable memory of the session's program.
absl::StatusOr<WatchResult> watch_memory(Session& session, Inspectable& program,
                                         const NextCommand& next,
                                         const MemoryWatchOptions& options);

/// Plays the next command. False at the end; a refusal is bad input.
absl::StatusOr<bool> play_next(Session& session, const NextCommand& next);

/// The type, which is bad input unless it is known.
absl::StatusOr<NumberType> watched_type(const std::string& spelling);

}  // namespace lockstep::target
