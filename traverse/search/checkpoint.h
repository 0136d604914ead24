#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "traverse/search/checkpoint_files.h"
#include "traverse/search/state_graph.h"

namespace lockstep {

/// The setting that holds a CodeIdentity's digest. Empty means unknown, and older checkpoints lack
/// it. A finished search is then done again, and an unfinished one resumes with a caveat.
inline constexpr char kLoadedCodeSetting[] = "script, library or data file";

struct CheckpointOptions {
  std::string folder;  ///< Empty for no checkpoints. All ranks must see it.
  /// What a checkpoint must share with the search that resumes it, by name.
  std::map<std::string, std::string> settings;
  std::chrono::milliseconds interval = std::chrono::minutes(5);
};

/// Bad input unless a checkpoint with these settings is one of this search.
absl::Status check_settings(const std::map<std::string, std::string>& settings,
                            const CheckpointOptions& options);
[[nodiscard]] bool is_code_unknown(const std::map<std::string, std::string>& settings,
                                   const CheckpointOptions& options);
/// For resuming although the code is unknown.
[[nodiscard]] Caveat checkpoint_on_trust();

/// A checkpoint is a manifest that vouches for the start of each state file. Those only grow, so
/// saving writes just what is new, and the checkpoint before stays valid. All calls are collective.
class Checkpoints {
 public:
  Checkpoints(StateGraph& graph, StateFiles& files, const CheckpointOptions& options);

  /// The result of the newest sound checkpoint; an empty one if there is none.
  absl::StatusOr<SearchResult> find();
  /// How that holds its states, which the search must keep to.
  [[nodiscard]] std::optional<bool> is_compressed() const { return is_compressed_; }
  /// Restores the graph's levels and the space from it. Compressed states go into `working_files`.
  absl::Status restore(const SearchResult& result, StateFiles& working_files);
  /// Tells the states of the last checkpoint, in their order, from any others.
  [[nodiscard]] const std::string& stamp() const { return stamp_; }

  /// A finished result replaces the state files.
  /// The result is only borrowed, since a copy may be large.
  absl::Status save(SearchResult& result);
  absl::Status save_if_due(SearchResult& result);

 private:
  absl::StatusOr<CheckpointManifest> newest_sound();
  absl::StatusOr<CheckpointManifest> read_sound(const std::string& path);
  absl::Status restore_levels(const SearchResult& result);
  absl::Status read_compressed(unsigned worker, unsigned shard, StateFiles& working_files);
  absl::Status append_compressed(unsigned worker, unsigned shard);
  absl::Status append_new_levels();
  [[nodiscard]] std::string progress_mark(const SearchResult& result) const;
  absl::Status flush_own_part(CheckpointManifest& manifest);
  absl::Status publish(const CheckpointManifest& manifest);

  StateGraph& graph_;
  Cluster& cluster_;
  CheckpointFiles files_;
  const CheckpointOptions& options_;
  std::string newest_path_;
  std::string previous_path_;
  std::size_t levels_written_ = 0;
  ShardSizes states_written_{};  // If they are compressed.
  std::optional<bool> is_compressed_;
  std::vector<std::vector<Slice>> listed_levels_;  // Of a manifest before format 3.
  std::string stamp_;
  bool resumed_on_trust_ = false;
  std::string saved_mark_;  // Tells whether anything has happened since the last save.
  SearchContext::Clock::time_point last_save_ = SearchContext::Clock::now();
};

}  // namespace lockstep
