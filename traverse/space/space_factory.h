#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "oracle/runtime.h"
#include "traverse/search/context.h"
#include "traverse/space/space.h"
#include "traverse/traverse.h"

namespace lockstep {

/// The scenario under traversal, whether it is compiled or external.
class SpaceFactory {
 public:
  /// Both arguments must outlive the result.
  static absl::StatusOr<std::unique_ptr<SpaceFactory>> open_compiled(
      const CompiledGame& game, const TraversalOptions& options);
  static absl::StatusOr<std::unique_ptr<SpaceFactory>> open_external(
      const Runtime& runtime, const TraversalOptions& options);
  virtual ~SpaceFactory() = default;

  /// Fills in the threads and the sizes.
  [[nodiscard]] virtual MemoryNeeds needs(int refinement) const = 0;
  virtual absl::StatusOr<std::unique_ptr<Space>> space(SearchContext& context,
                                                       const SearchQuery& query,
                                                       int refinement) = 0;
  /// Joins runs of one command into holds, where that plays the same.
  [[nodiscard]] virtual std::vector<Command> shortened(std::vector<Command> commands) const {
    return commands;
  }

  Start start;  ///< With the scenario filled in.
  ScenarioInfo info;
  int refinements = 0;
  std::string key;
  /// Why no search of it can be complete, as a report's `incomplete_because`.
  std::optional<std::string> never_complete_because;
  std::vector<std::string> notes;
  /// What tells this build and scenario from another, for checkpoints.
  std::map<std::string, std::string> identity;
};

}  // namespace lockstep
