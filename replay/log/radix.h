#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "replay/log/table_log.h"

// Tells whether the digits in a column are decimal or hexadecimal.
namespace lockstep::logs {

/// From each column's own cells.
void guess_radixes(TableLog& log);

/// Settles the doubts of two logs by each other, where row N of `expected` goes with row
/// N + `offset` of `actual`. Returns the columns in which a guess made different texts equal.
std::vector<std::string> settle_radixes(TableLog& expected, TableLog& actual, std::int64_t offset);

}  // namespace lockstep::logs
