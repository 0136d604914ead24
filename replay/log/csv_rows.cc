#include "replay/log/csv_rows.h"

#include <csv.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "base/cat.h"
#include "base/check.h"

namespace lockstep::logs {
namespace {

constexpr std::size_t kCsvChunkBytes = 1 << 16;

}  // namespace

struct CsvRows::Impl {
  static void add_cell(void* text, std::size_t size, void* context) {
    Impl& self = *static_cast<Impl*>(context);
    const absl::string_view cell =
        absl::StripAsciiWhitespace(absl::string_view(static_cast<const char*>(text), size));
    if (cell.empty() && csv_get_delim(&self.parser) == ' ') return;
    self.row->cells.emplace_back(cell.data(), cell.size());
  }

  static void end_row(int /*terminator*/, void* context) {
    Impl& self = *static_cast<Impl*>(context);
    std::vector<std::string>& cells = self.row->cells;
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    self.row_has_ended = true;
  }

  [[nodiscard]] absl::Status refuse(std::string_view problem) const {
    return bad_input(cat(name, ":", row->line, ": ", problem));
  }

  // The parser gets a line at a time, so that it stops after each row and lines can be counted.
  absl::Status parse_a_line() {
    const auto end = std::ranges::find_if(unread, [](char c) { return c == '\n' || c == '\r'; });
    const std::string_view piece(unread.begin(), end == unread.end() ? end : end + 1);
    unread.remove_prefix(piece.size());
    if (piece != "\n" || !was_after_return) line += piece.back() == '\n' || piece.back() == '\r';
    was_after_return = piece.back() == '\r';
    row_bytes += piece.size();
    if (row_bytes > kMaxLineBytes) {
      return refuse(cat("the row is longer than the limit of ", kMaxLineBytes >> 20,
                        " MiB; is a quotation mark left open?"));
    }
    if (csv_parse(&parser, piece.data(), piece.size(), add_cell, end_row, this) == piece.size()) {
      return absl::OkStatus();
    }
    return refuse(csv_strerror(csv_error(&parser)));
  }

  absl::Status parse_a_row() {
    row->line = line;
    row_bytes = 0;
    for (row_has_ended = false; !row_has_ended && !is_exhausted;) {
      if (!unread.empty()) {
        LOCKSTEP_TRY(parse_a_line());
        continue;
      }
      LOCKSTEP_ASSIGN(const std::size_t size, source(buffer));
      unread = {buffer.data(), size};
      is_exhausted = size == 0;
    }
    if (row_has_ended) return absl::OkStatus();
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&parser, add_cell, end_row, this) == 0) return absl::OkStatus();
    return refuse("a quotation mark opens here and is never closed");
  }

  std::string name;
  LineReader::Source source;
  csv_parser parser{};
  std::vector<char> buffer = std::vector<char>(kCsvChunkBytes);
  std::string_view unread;
  CsvRow* row = nullptr;
  std::size_t line = 1;
  std::size_t row_bytes = 0;
  bool was_after_return = false;
  bool row_has_ended = false;
  bool is_exhausted = false;
};

CsvRows::CsvRows(std::string name, LineReader::Source source, char delimiter)
    : impl_(new Impl{std::move(name), std::move(source)}) {
  LOCKSTEP_CHECK(csv_init(&impl_->parser, CSV_REPALL_NL) == 0);
  csv_set_delim(&impl_->parser, static_cast<unsigned char>(delimiter));
  csv_set_blk_size(&impl_->parser, kCsvChunkBytes);
}

CsvRows::CsvRows(CsvRows&&) noexcept = default;

CsvRows::~CsvRows() {
  if (impl_) csv_free(&impl_->parser);
}

absl::StatusOr<bool> CsvRows::next(CsvRow& row) {
  impl_->row = &row;
  row.cells.clear();
  while (row.cells.empty() && !impl_->is_exhausted) LOCKSTEP_TRY(impl_->parse_a_row());
  return !row.cells.empty();
}

}  // namespace lockstep::logs
