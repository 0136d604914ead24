#include "replay/log/table_log.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/cat.h"
#include "base/json_text.h"
#include "base/text.h"
#include "canonical/children.h"
#include "replay/log/cell.h"

namespace lockstep::logs {
namespace {

constexpr std::size_t kSampleRows = 4096;
constexpr std::size_t kSampleCells = std::size_t{1} << 17;
constexpr std::size_t kRowsForDelimiter = 200;

struct Width {
  std::size_t rows = 0;
  std::size_t cells = 0;
  auto operator<=>(const Width&) const = default;
};

// The commonest width among the rows that have more than one cell.
Width usual_width(const std::deque<CsvRow>& rows) {
  std::map<std::size_t, std::size_t> counts;
  Width best;
  for (const CsvRow& row : rows) {
    const std::size_t cells = row.cells.size();
    if (cells > 1) best = std::max(best, {++counts[cells], cells});
  }
  return best;
}

// The one that splits the most rows. Of equals the rarer wins, since cells may hold commas.
char delimiter_of(std::string_view opening) {
  char best = ',';
  std::size_t most = 0;
  for (const char delimiter : {'\t', ';', ',', '|', ' '}) {
    const auto source = [rest = opening](std::span<char> buffer) mutable {
      const std::size_t size = rest.copy(buffer.data(), buffer.size());
      rest.remove_prefix(size);
      return size;
    };
    CsvRows rows("", source, delimiter);
    std::size_t split = 0;
    std::size_t count = 0;
    for (CsvRow row; count < kRowsForDelimiter && rows.next(row).value_or(false); ++count) {
      split += row.cells.size() > 1;
    }
    // Titles hold spaces too, so spaces count only where next to nothing else splits.
    if (delimiter == ' ' ? 2 * split > count && 4 * most < split : split > most) {
      most = split;
      best = delimiter;
    }
  }
  return best;
}

bool is_numeric(std::string_view cell) {
  if (cell.empty()) return false;
  const Spelling spelling = spelling_of(cell);
  return spelling != Spelling::text && spelling != Spelling::hex_letters &&
         (spelling != Spelling::hex_mixed || cell[0] <= '9');
}

std::size_t numbers_in(const CsvRow& row) {
  return static_cast<std::size_t>(std::ranges::count_if(row.cells, is_numeric));
}

// Names may be addresses, as in "frame,0300,0301". Then some other name stands above a number.
bool names_columns(const CsvRow& row, const CsvRow* below) {
  if (numbers_in(row) == 0) return true;
  return below != nullptr && !row.cells[0].empty() && !is_numeric(row.cells[0]) &&
         is_numeric(below->cells[0]);
}

// Words above most of the numbers. Those that could be hexadecimal are values.
bool gives_units(const CsvRow& row, const CsvRow& below) {
  std::size_t units = 0;
  for (std::size_t at = 0; at < std::min(row.cells.size(), below.cells.size()); ++at) {
    const std::string& cell = row.cells[at];
    units += is_numeric(below.cells[at]) && !cell.empty() && spelling_of(cell) == Spelling::text;
  }
  return 2 * units > numbers_in(below);
}

bool is_comment(const CsvRow& row) {
  const std::string& first = row.cells[0];
  return first.starts_with('#') || first.starts_with("//") || first.starts_with("```");
}

std::size_t distinct_names(const CsvRow& row) {
  std::set<std::string> names(row.cells.begin(), row.cells.end());
  return names.size() - names.count("");
}

// The place of a comma that stands between digits only; else 0.
std::size_t comma_in_number(const std::string& cell) {
  const std::size_t comma = cell.find(',');
  if (comma == std::string::npos || cell.find('.') != std::string::npos) return 0;
  return decimal_number(std::string(cell).replace(comma, 1, ".")) ? comma : 0;
}

// 1,250 may be either a thousand and more, or one and a quarter.
bool shows_decimal_comma(const std::string& cell) {
  const std::size_t comma = comma_in_number(cell);
  return comma != 0 && (cell.size() - comma != 4 || cell[cell[0] == '-' ? 1 : 0] == '0');
}

}  // namespace

absl::StatusOr<TableLog> TableLog::open(const std::string& name, std::string_view opening,
                                        LineReader::Source source) {
  const char delimiter = delimiter_of(opening);
  TableLog log(name, CsvRows(name, std::move(source), delimiter));
  for (std::size_t cells = 0;
       log.sample_.size() < 8 || (log.sample_.size() < kSampleRows && cells < kSampleCells);) {
    CsvRow row;
    LOCKSTEP_ASSIGN(const bool has_row, log.rows_.next(row));
    if (!has_row) break;
    cells += row.cells.size();
    log.sample_.push_back(std::move(row));
  }
  LOCKSTEP_TRY(log.take_header());
  std::erase_if(log.sample_, [&](const CsvRow& row) { return !log.is_data(row); });
  log.has_decimal_commas_ =
      delimiter == ';' && std::ranges::any_of(log.sample_, [](const CsvRow& row) {
        return std::ranges::any_of(row.cells, shows_decimal_comma);
      });
  if (log.has_decimal_commas_) {
    log.caveats_.push_back(
        {Caveat::Kind::assumed, cat("a comma in a number of ", name, " is a decimal point")});
  }
  for (CsvRow& row : log.sample_) log.mend_decimal_commas(row);
  return log;
}

absl::Status TableLog::take_header() {
  const std::size_t width = std::max<std::size_t>(usual_width(sample_).cells, 1);
  const auto below = [&](std::size_t at) {
    return at + 1 < sample_.size() ? &sample_[at + 1] : nullptr;
  };
  // A title is narrower than the table. Of the rows of words above the data, the header is the
  // first that names the most.
  std::optional<std::size_t> header;
  std::size_t data = 0;
  for (; data < sample_.size(); ++data) {
    const CsvRow& row = sample_[data];
    if (!header && row.cells.size() < width) continue;
    if (header ? numbers_in(row) > 0 : !names_columns(row, below(data)) && !is_comment(row)) break;
    if (!header || distinct_names(row) > distinct_names(sample_[*header]) ||
        (is_comment(sample_[*header]) && row.cells.size() >= width)) {
      header = data;
    }
  }
  if (!header) {
    if (sample_.empty()) return bad_input(name_ + ": the log is empty");
    return bad_input(cat(name_, ":", sample_[data].line,
                         ": expected a header that names the columns, found a row of values"));
  }
  header_ = sample_[*header];
  std::size_t first = *header + 1;
  if (data == first + 1 && data < sample_.size() && gives_units(sample_[first], sample_[data]) &&
      is_data(sample_[first])) {
    caveats_.push_back(
        {Caveat::Kind::skipped,
         cat(name_, ":", sample_[first].line, " has no number, and was taken for a row of units")});
    ++first;
  }
  sample_.erase(sample_.begin(), sample_.begin() + static_cast<std::ptrdiff_t>(first));
  for (std::string name : header_.cells) {
    if (columns_.empty() && name.starts_with('#')) name.erase(0, name.find_first_not_of("# "));
    if (columns_.empty() && name.empty() && header_.cells[0] == "#" &&
        usual_width(sample_).cells < header_.cells.size()) {
      continue;  // The mark of a comment, in a table that spaces divide.
    }
    columns_.push_back({name.empty() ? cat("column ", columns_.size() + 1) : name});
  }
  return absl::OkStatus();
}

bool TableLog::is_data(const CsvRow& row) const {
  if (!is_comment(row)) return row.cells != header_.cells;
  // A colour such as #FF0000 may begin a row too.
  const std::string& first = row.cells[0];
  return row.cells != header_.cells && first != "#" && !first.starts_with("# ") &&
         (row.cells.size() > 1 || header_.cells.size() == 1);
}

void TableLog::mend_decimal_commas(CsvRow& row) const {
  if (!has_decimal_commas_) return;
  for (std::string& cell : row.cells) {
    if (const std::size_t comma = comma_in_number(cell); comma != 0) {
      cell[comma] = '.';
    } else if (cell.size() > 4 && cell[cell.size() - 4] == '.' && decimal_number(cell)) {
      cell.erase(cell.size() - 4, 1);  // Where the comma is the point, a point groups thousands.
    }
  }
}

const Column* TableLog::column(std::string_view name) const {
  const auto found = std::ranges::find(columns_, name, &Column::name);
  return found == columns_.end() ? nullptr : &*found;
}

std::string_view TableLog::cell(const Column& column) const {
  const auto index = static_cast<std::size_t>(&column - columns_.data());
  return index < row_.cells.size() ? row_.cells[index] : std::string_view();
}

absl::Status TableLog::order_columns() {
  std::map<std::string, std::size_t> sorted;
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    // By its name as JSON has it, in which all bytes that are not UTF-8 look alike.
    const std::string name = unquoted(json_string(columns_[at].name));
    if (const auto [first, is_new] = sorted.emplace(name, at); !is_new) {
      return bad_input(cat(name_, ":", header_.line, ": columns ", first->second + 1, " and ",
                           at + 1, " are both named '", excerpt(name, 60), "'"));
    }
  }
  for (const auto& [name, at] : sorted) {
    if (columns_[at].is_used) members_.emplace_back(json_string(name) + ":", at);
  }
  is_ordered_ = true;
  return absl::OkStatus();
}

absl::StatusOr<bool> TableLog::next(std::string& values) {
  if (!is_ordered_) LOCKSTEP_TRY(order_columns());
  if (!sample_.empty()) {
    row_ = std::move(sample_.front());
    sample_.pop_front();
  } else {
    do {
      LOCKSTEP_ASSIGN(const bool has_row, rows_.next(row_));
      if (!has_row) return false;
    } while (!is_data(row_));
    mend_decimal_commas(row_);
  }
  if (row_.cells.size() > columns_.size()) {
    return bad_input(cat(name_, ":", row_.line, ": the row has ", row_.cells.size(),
                         " cells, but the header on line ", header_.line, " names only ",
                         columns_.size()));
  }
  values = "{";
  for (const auto& [key, at] : members_) {
    if (at >= row_.cells.size() || row_.cells[at].empty()) continue;
    const std::string& text = row_.cells[at];
    Column& column = columns_[at];
    if (!column.is_sure && !column.has_words) {
      // A value that has been small so far may show its radix late.
      const Spelling spelling = spelling_of(text);
      if (spelling == Spelling::hex_mixed || spelling == Spelling::hex_letters) {
        column.is_hex = column.is_sure = true;
      }
    }
    if (values.size() > 1) values += ',';
    append_cell(text, column.is_hex, values += key);
  }
  values += '}';
  return true;
}

}  // namespace lockstep::logs
