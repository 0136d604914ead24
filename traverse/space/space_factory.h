#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "oracle/runtime.h"
#include "traverse/search/context.h"
#include "traverse/seek/player.h"
#include "traverse/space/space.h"
#include "traverse/traverse.h"

namespace lockstep {

/// The scenario under traversal, whether it is compiled or external.
class SpaceFactory {
 public:
  /// Both arguments must outlive the result.
  static absl::StatusOr<std::unique_ptr<SpaceFactory>> open_compiled(
      const Runtime& runtime, const TraversalOptions& options);
  static absl::StatusOr<std::unique_ptr<SpaceFactory>> open_external(
      const Runtime& runtime, const TraversalOptions& options);
  virtual ~SpaceFactory() = default;

  /// Fills in the threads and the sizes.
  [[nodiscard]] virtual MemoryNeeds needs(int refinement) const = 0;
  virtual absl::StatusOr<std::unique_ptr<Space>> space(SearchContext& context,
                                                       const SearchQuery& query,
                                                       int refinement) = 0;
  /// Whether the last search met a state too large for its records, so that its result is void.
  /// The next space has larger ones.
  virtual bool widen_records() { return false; }
  /// The query must outlive the result.
  [[nodiscard]] virtual seek::Game seekable(const SearchQuery& query) = 0;
  /// Joins runs of one command into holds, where that plays the same.
  [[nodiscard]] virtual std::vector<Command> shortened(std::vector<Command> commands) const {
    return commands;
  }

  /// Tests on a sample what a search takes on trust. Call it before the first space.
  virtual absl::Status probe(const Runtime& runtime, bool tests_legal) = 0;

  Start start;  ///< With the scenario filled in.
  ScenarioInfo info;
  int refinements = 0;
  std::string key;
  /// Why no search of it can be complete, as a report's `incomplete_because`.
  std::optional<std::string> never_complete_because;
  std::vector<std::string> notes;  ///< What every search of it assumes.
  std::vector<Command> alphabet;
  /// Whether the reply to the reset has these keys.
  bool shows_status = true;
  bool shows_reached = true;
  /// What tells this build and scenario from another, for checkpoints.
  std::map<std::string, std::string> identity;
};

/// Runs a probe again if an external runtime fails in it. That is a caveat, and one that prevents a
/// pass if the probe never gets to its end.
absl::Status run_probe(const Runtime& runtime, std::string_view subject,
                       const std::function<absl::Status()>& probe);

/// A runtime failure if, in a short random play, the legal commands are not the accepted ones.
absl::Status check_legal_lists(const Runtime& runtime, const Start& start, bool restores);

}  // namespace lockstep
