#include "replay/log/radix.h"

#include <algorithm>
#include <map>
#include <set>

#include "replay/log/cell.h"

namespace lockstep::logs {
namespace {

// So many different hexadecimal numbers would hardly all lack a letter.
constexpr std::size_t kValuesThatShowDecimal = 24;

std::vector<std::string_view> sample_cells(const TableLog& log, std::size_t column,
                                           std::int64_t skipped) {
  std::vector<std::string_view> cells;
  for (const CsvRow& row : log.sample()) {
    if (skipped-- > 0) continue;
    cells.push_back(column < row.cells.size() ? row.cells[column] : std::string_view());
  }
  return cells;
}

void guess_radix(const std::vector<std::string_view>& cells, Column& column) {
  std::map<Spelling, std::size_t> counts;
  std::set<std::size_t> widths;
  std::set<std::string_view> distinct;
  bool counts_nine_to_ten = false;
  for (std::string_view before; const std::string_view cell : cells) {
    if (cell.empty()) continue;
    ++counts[spelling_of(cell)];
    widths.insert(cell.size());
    if (distinct.size() < kValuesThatShowDecimal) distinct.insert(cell);
    counts_nine_to_ten |= before.ends_with("09") && cell.ends_with("10");
    before = cell;
  }
  const std::size_t bare = counts[Spelling::digits] + counts[Spelling::padded];
  const std::size_t lettered = counts[Spelling::hex_mixed] + counts[Spelling::hex_letters];
  const bool is_one_width = widths.size() == 1 && *widths.begin() > 1;
  column.is_padded = counts[Spelling::padded] > 0;
  column.has_prefixes = counts[Spelling::prefixed] > 0;
  column.is_hex = counts[Spelling::decimal] == 0 && lettered > counts[Spelling::text] &&
                  (counts[Spelling::hex_mixed] > 0 || (bare > 0 && is_one_width) ||
                   (bare > 0 && *widths.rbegin() > 1 && counts[Spelling::text] == 0));
  column.has_words = !column.is_hex && lettered + counts[Spelling::text] > 0;
  column.is_sure = column.is_hex || counts[Spelling::decimal] > 0 ||
                   (column.has_prefixes && bare + lettered == 0);
  if (column.is_sure || column.has_words) return;
  column.is_hex =
      column.is_padded && distinct.size() < kValuesThatShowDecimal && !counts_nine_to_ten;
}

struct Radixes {
  bool expected;
  bool actual;
};

// The readings worth trying, the most natural first.
std::vector<Radixes> candidates(const Column& expected, const Column& actual) {
  if (!expected.is_sure && !actual.is_sure) {
    if (expected.is_padded == actual.is_padded) {
      const bool is_hex = expected.is_hex && actual.is_hex;
      return {{is_hex, is_hex}};
    }
    return {{false, false}, {expected.is_padded, actual.is_padded}};
  }
  const Column& sure = expected.is_sure ? expected : actual;
  const Column& other = expected.is_sure ? actual : expected;
  if (other.is_sure) return {{expected.is_hex, actual.is_hex}};
  const bool first = sure.is_hex || (sure.has_prefixes && other.is_padded);
  if (expected.is_sure) return {{sure.is_hex, first}, {sure.is_hex, !first}};
  return {{first, sure.is_hex}, {!first, sure.is_hex}};
}

std::size_t values_agreeing(std::span<const std::string_view> expected,
                            std::span<const std::string_view> actual, Radixes radixes) {
  std::set<std::string_view> agreeing;
  for (std::size_t at = 0; at < std::min(expected.size(), actual.size()); ++at) {
    if (cell_json(expected[at], radixes.expected) == cell_json(actual[at], radixes.actual)) {
      agreeing.insert(expected[at]);
    }
  }
  return agreeing.size();
}

bool has_bare_hex(TableLog& log) {
  return std::ranges::any_of(log.columns(),
                             [](const Column& one) { return one.is_hex && one.is_sure; });
}

}  // namespace

void guess_radixes(TableLog& log) {
  for (std::size_t at = 0; at < log.columns().size(); ++at) {
    guess_radix(sample_cells(log, at, 0), log.columns()[at]);
  }
}

std::vector<std::string> settle_radixes(TableLog& expected, TableLog& actual, std::int64_t offset) {
  std::vector<std::string> guessed;
  std::map<std::string_view, std::size_t> others;
  for (const Column& column : actual.columns())
    others.emplace(column.name, &column - actual.columns().data());
  const bool writes_hex[] = {has_bare_hex(expected), has_bare_hex(actual)};
  for (std::size_t at = 0; at < expected.columns().size(); ++at) {
    Column& left = expected.columns()[at];
    const auto other = others.find(left.name);
    if (other == others.end()) continue;
    Column& right = actual.columns()[other->second];
    const std::vector<Radixes> tried = candidates(left, right);
    Radixes chosen = tried[0];
    if (tried.size() > 1) {
      const auto left_cells = sample_cells(expected, at, -offset);
      const auto right_cells = sample_cells(actual, other->second, offset);
      // That 10 stands beside 0x10 once may be the very fault that is looked for.
      const bool is_left = tried[1].expected != tried[0].expected;
      const Column& doubtful = is_left ? left : right;
      const bool is_likely = !(is_left ? tried[1].expected : tried[1].actual) ||
                             doubtful.is_padded || doubtful.has_words ||
                             writes_hex[is_left ? 0 : 1];
      const std::size_t first = values_agreeing(left_cells, right_cells, tried[0]);
      const std::size_t second = values_agreeing(left_cells, right_cells, tried[1]);
      if (second > first + (is_likely ? 0 : 1)) chosen = tried[1];
      const Column& sure = is_left ? right : left;
      const bool as_hex = is_left ? chosen.expected : chosen.actual;
      if (as_hex && !sure.is_hex && first != second) guessed.push_back(left.name);
    }
    left.is_hex = chosen.expected;
    right.is_hex = chosen.actual;
  }
  return guessed;
}

}  // namespace lockstep::logs
