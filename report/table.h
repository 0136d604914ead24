#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

using TableRow = std::vector<std::string>;

/// One line a row, with the columns lined up on the left.
[[nodiscard]] std::string table_text(std::span<const TableRow> rows, std::string_view indent);

}  // namespace lockstep
