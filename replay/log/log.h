#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "base/line_reader.h"
#include "canonical/json_message.h"
#include "replay/log/table_log.h"
#include "replay/trace/trace_reader.h"

namespace lockstep::logs {

/// What the user says about the columns of tables. A column may be `*`, and may start with "A:" or
/// "B:" to mean only one of two logs.
struct LogOptions {
  std::vector<std::string> hex;
  std::vector<std::string> decimal;
  std::vector<std::string> renames;  ///< OLD=NEW
};

/// A recording as a stream of rows: a table, JSON Lines, or the states of a trace. Which it is
/// goes by its content.
class Log {
 public:
  static absl::StatusOr<Log> open(const std::string& path);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Null if it is of another kind.
  [[nodiscard]] TableLog* table() { return table_ ? &*table_ : nullptr; }
  [[nodiscard]] TraceReader* trace() { return trace_ ? &*trace_ : nullptr; }

  /// Replaces `values` with the next row, as a JSON object in canonical order. False at the end.
  absl::StatusOr<bool> next(std::string& values);
  /// "FILE:LINE" of the row last read.
  [[nodiscard]] std::string place() const;

 private:
  absl::StatusOr<bool> next_of_trace(std::string& values);
  absl::StatusOr<bool> next_json_line(std::string& values);

  std::string name_;
  std::optional<TableLog> table_;
  std::optional<TraceReader> trace_;
  std::optional<LineReader> lines_;
  JsonMessage message_;
};

/// Applies the options to one log or to two. It is bad input if one names no column.
absl::Status apply_options(const LogOptions& options, std::span<Log* const> logs);

}  // namespace lockstep::logs
