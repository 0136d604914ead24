#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "traverse/report.h"
#include "traverse/search/search_result.h"
#include "traverse/space/space_factory.h"

namespace lockstep {

/// What the stages so far have established.
struct CampaignRecord {
  std::set<std::uint32_t> reached;
  bool all_complete = true;
  /// The commands that no stage accepts; nothing before the first.
  std::optional<std::vector<std::string>> unused_commands;
  bool is_last_search = true;  ///< The caller sets it before each.
};

/// The content whose absence a report answers for. In a campaign, that is the stage's goal and the
/// ids that start with its name and a slash; the last stage also takes those of no stage.
[[nodiscard]] std::vector<std::uint32_t> content_in_scope(const ScenarioInfo& info,
                                                          std::optional<std::size_t> stage);

/// Says what a search proves and no more, and adds it to `campaign`.
[[nodiscard]] TraversalReport conclude(const SpaceFactory& factory, const SearchQuery& query,
                                       std::optional<std::size_t> stage, int refinement,
                                       const SearchResult& result, CampaignRecord& campaign);

}  // namespace lockstep
