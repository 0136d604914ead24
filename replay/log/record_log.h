#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "oracle/runtime.h"
#include "replay/log/log.h"
#include "replay/log/log_inputs.h"
#include "replay/recorder.h"

namespace lockstep::logs {

/// When the state of a row was logged.
enum class RowTiming : std::uint8_t {
  after,   ///< After the row's input.
  before,  ///< Before it, so the last row's input is not played.
  start,   ///< After it, but the first row is the state at the reset.
};

struct RecordLogOptions {
  LogOptions logs;
  InputOptions inputs;
  /// By default the one on which the model agrees longest; `after` without a model.
  std::optional<RowTiming> timing;
  std::vector<std::string> scales;  ///< COLUMN=FACTOR
  Start start;
  bool hash_only = false;
  bool values_only = false;
};

/// Writes a trace with the log's inputs as its commands and its other columns as its values.
/// `model` may be null. It gives only names and shapes: every value in the trace is the log's.
absl::StatusOr<Recording> record_log(const std::string& path, const Runtime* model,
                                     const std::string& trace, const RecordLogOptions& options);

}  // namespace lockstep::logs
