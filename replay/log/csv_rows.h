#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "base/line_reader.h"
#include "base/status.h"

namespace lockstep::logs {

struct CsvRow {
  std::vector<std::string> cells;  ///< Without the spaces around each, or empty cells at the end.
  std::size_t line = 0;            ///< On which it starts, from 1.
};

/// Streams the rows of a table that are not empty.
class CsvRows {
 public:
  /// With a space as the delimiter, a run of spaces is one.
  CsvRows(std::string name, LineReader::Source source, char delimiter);
  CsvRows(CsvRows&&) noexcept;
  ~CsvRows();

  /// False at the end.
  absl::StatusOr<bool> next(CsvRow& row);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lockstep::logs
