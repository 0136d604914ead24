#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "traverse/search/checkpoint.h"
#include "traverse/store/shard_arrays.h"

namespace lockstep {

/// A softlock analysis under way. Outcomes only gain what is true, so it can be saved at any time.
struct Analysis {
  ShardArrays outcomes;          ///< A byte for each state.
  std::vector<EdgeStore> edges;  ///< By the shard of their target.
  std::size_t levels_to_sweep = 0;
  std::optional<Traps> traps;  ///< Once it is finished.
};

/// Keeps an analysis beside the checkpoint of its search. All calls but `remove` are collective.
class AnalysisCheckpoints {
 public:
  /// `stamp` tells the search's states, in their order, from any others.
  AnalysisCheckpoints(StateGraph& graph, const CheckpointOptions& options, std::string stamp)
      : graph_(graph), options_(options), stamp_(std::move(stamp)) {}

  /// Into an analysis with zeroed outcomes and no edges. False if there is none that fits.
  absl::StatusOr<bool> load(Analysis& analysis);
  absl::Status save(Analysis& analysis);
  absl::Status save_if_due(Analysis& analysis);
  static void remove(const std::string& folder);

 private:
  struct Head;
  struct SavedShard;

  absl::Status write_shard(unsigned worker, unsigned shard, Analysis& analysis, SavedShard& saved);
  /// With no analysis it only checks the file.
  absl::Status read_shard(unsigned worker, unsigned shard, const SavedShard& saved,
                          Analysis* analysis);

  StateGraph& graph_;
  const CheckpointOptions& options_;
  std::string stamp_;
  unsigned generation_ = 0;  // Two sets of files take turns, so that one is always whole.
  SearchContext::Clock::time_point next_save_ = SearchContext::Clock::now() + options_.interval;
};

}  // namespace lockstep
