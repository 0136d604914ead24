#pragma once

#include <string>

#include "report/html_pages.h"
#include "traverse/traverse.h"

namespace lockstep {

/// Empty if it is complete.
[[nodiscard]] std::string why_incomplete(const TraversalReport& report);

/// The figures and findings in words, for a page.
[[nodiscard]] TraversalPagePart traversal_page_part(const TraversalReport& report);

/// The same for a terminal, with long lists cut short. It ends in a line break.
[[nodiscard]] std::string traversal_text(const TraversalReport& report);

/// One line on how far a campaign got.
[[nodiscard]] std::string campaign_text(const Traversal& traversal);

[[nodiscard]] std::string progress_text(const TraversalProgress& progress);

}  // namespace lockstep
