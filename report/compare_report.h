#pragma once

#include <string>
#include <vector>

#include "report/html_pages.h"
#include "verify/compare/compare.h"

namespace lockstep {

/// The search, its coverage and the shrinking, as plain text that is not yet safe for a terminal.
[[nodiscard]] std::vector<PageSection> compare_sections(const CompareResult& result);

/// For a terminal, ending in a line break. `reproduce` is the command line that shows it again.
[[nodiscard]] std::string compare_text(const CompareResult& result, const std::string& reproduce);

/// The --json object; docs/compare.md lists the members.
[[nodiscard]] std::string compare_json(const CompareResult& result);

}  // namespace lockstep
