#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "oracle/model/model.h"
#include "traverse/search/search_result.h"
#include "verify/compare/moves.h"
#include "verify/compare/random.h"

namespace lockstep::compare {

/// Finds paths through a compiled model at its full speed, with no text or hash for a step.
class ModelSearch {
 public:
  ModelSearch(std::shared_ptr<const Model> model, std::uint64_t game_seed, CommandPool& pool,
              std::optional<std::uint64_t> compared_steps);

  /// The commands of the game's own coarse search that can be held. They tend to get somewhere.
  [[nodiscard]] const std::vector<Move>& hints() const { return hints_; }

  /// Notes the content at the end of this path as known.
  void learn(PathView path);
  /// Moves from the end of `base` to content or a win that is not known, if a short search finds
  /// any: the game's coarse search, or else a seek.
  absl::StatusOr<std::optional<Path>> path_to_new_content(PathView base,
                                                          const std::function<bool()>& should_stop);
  /// Fewer and shorter moves that lead from the end of `base` to the same content and status.
  Path shortened(PathView base, Path moves, Random& random);

  [[nodiscard]] std::uint64_t steps_played() const { return steps_played_; }

 private:
  using Content = std::vector<std::uint64_t>;
  struct Goal {
    Content content;
    GameStatus status = GameStatus::running;
  };

  struct Request {
    SearchQuery query;
    std::vector<std::uint32_t> wanted;  // Sorted marks, of which any will do.
    std::function<bool()> should_stop;
  };
  using Ways = std::map<std::uint32_t, NearestState>;

  absl::StatusOr<Ways> search_coarsely(const Request& request);
  absl::StatusOr<Ways> seek(const Request& request);
  [[nodiscard]] std::uint64_t mean_hold(int refinement) const;
  const std::optional<Action>& action_for(const Command* command);
  ModelState after(ModelState state, PathView moves);
  std::vector<Command> accepted_commands(PathView moves, ModelState& state);
  std::optional<Path> cheaper_path(ModelState state, PathView moves, const Goal& goal,
                                   std::uint64_t max_cost);
  void mutate(Path& moves, Random& random) const;

  std::shared_ptr<const Model> model_;
  std::uint64_t game_seed_;
  ModelState start_;
  CommandPool& pool_;
  std::vector<Move> hints_;
  std::unordered_map<const Command*, std::optional<Action>> actions_;
  Content known_;
  Content reached_;
  bool knows_win_ = false;
  std::uint64_t seeks_ = 0;
  std::uint64_t most_seek_steps_;
  std::uint64_t seek_steps_ = most_seek_steps_;  // For the next.
  std::uint64_t steps_played_ = 0;
  std::uint64_t ticks_played_ = 0;
};

}  // namespace lockstep::compare
