#include "report/table.h"

#include <algorithm>

namespace lockstep {

std::string table_text(std::span<const TableRow> rows, std::string_view indent) {
  // One long cell should not push every other row off the screen.
  constexpr std::size_t kWidest = 44;
  std::vector<std::size_t> widths;
  for (const TableRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t at = 0; at < row.size(); ++at) {
      if (row[at].size() <= kWidest) widths[at] = std::max(widths[at], row[at].size());
    }
  }
  std::string text;
  for (const TableRow& row : rows) {
    text += indent;
    for (std::size_t at = 0; at < row.size(); ++at) {
      text += row[at];
      if (at + 1 < row.size())
        text.append(2 + widths[at] - std::min(widths[at], row[at].size()), ' ');
    }
    text += '\n';
  }
  return text;
}

}  // namespace lockstep
