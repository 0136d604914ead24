#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "base/caveat.h"
#include "replay/log/csv_rows.h"

namespace lockstep::logs {

struct Column {
  std::string name;
  bool is_hex = false;   ///< The radix of its cells that have no prefix.
  bool is_sure = false;  ///< Its cells, or the user, leave no doubt of that.
  bool is_padded = false;
  bool has_prefixes = false;
  bool has_words = false;
  bool is_used = true;
};

/// A CSV or TSV log with its header found. Its first rows are held, to show how it is written.
class TableLog {
 public:
  /// `opening` is the first part of the text that `source` gives.
  static absl::StatusOr<TableLog> open(const std::string& name, std::string_view opening,
                                       LineReader::Source source);

  /// They may be changed until the first row is read.
  [[nodiscard]] std::vector<Column>& columns() { return columns_; }
  /// Null if there is none of that name.
  [[nodiscard]] const Column* column(std::string_view name) const;
  /// The rows that are held and not yet read.
  [[nodiscard]] const std::deque<CsvRow>& sample() const { return sample_; }
  [[nodiscard]] const std::vector<Caveat>& caveats() const { return caveats_; }

  /// Replaces `values` with the next row as a JSON object, without its empty cells.
  absl::StatusOr<bool> next(std::string& values);
  [[nodiscard]] std::size_t line() const { return row_.line; }
  /// Of the row last read, as it is written.
  [[nodiscard]] std::string_view cell(const Column& column) const;

 private:
  TableLog(std::string name, CsvRows rows) : name_(std::move(name)), rows_(std::move(rows)) {}

  absl::Status take_header();
  absl::Status order_columns();
  [[nodiscard]] bool is_data(const CsvRow& row) const;
  void mend_decimal_commas(CsvRow& row) const;

  std::string name_;
  CsvRows rows_;
  std::deque<CsvRow> sample_;
  CsvRow header_;
  CsvRow row_;
  std::vector<Column> columns_;
  std::vector<std::pair<std::string, std::size_t>> members_;  // Each key as JSON, and its column.
  bool is_ordered_ = false;
  bool has_decimal_commas_ = false;
  std::vector<Caveat> caveats_;
};

}  // namespace lockstep::logs
