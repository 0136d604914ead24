#include "verify/compare/model_search.h"

#include <algorithm>
#include <bit>

#include "absl/container/flat_hash_set.h"

namespace lockstep::compare {
namespace {

constexpr std::uint64_t kMaxSearchTransitions = 200'000;
constexpr std::size_t kMaxSearchBytes = std::size_t{64} << 20;
constexpr std::uint64_t kStraighteningTicks = 600'000;
constexpr std::uint64_t kMaxStraighteningTrials = 20'000;
// Shrinking plays a path once for each of its moves, so a move costs as much as many steps.
constexpr std::uint64_t kStepsPerMove = 24;
constexpr std::uint32_t kLastMoveExtension = 48;

std::uint64_t cost_of(PathView moves) { return steps_in(moves) + kStepsPerMove * moves.size(); }

}  // namespace

ModelSearch::ModelSearch(std::shared_ptr<const Model> model, std::uint64_t game_seed,
                         CommandPool& pool)
    : model_(std::move(model)), start_(model_->reset(game_seed)), pool_(pool) {
  model_->reached(start_, known_);
  if (model_->description().refinements == 0) return;
  std::vector<Action> room;
  for (const Action& action : model_->legal(start_, room, 0)) {
    const Command command = model_->description().command_for(action);
    if (pool_.can_hold(command)) hints_.push_back(pool_.move_for(command));
  }
}

const std::optional<Action>& ModelSearch::action_for(const Command* command) {
  const auto [entry, is_new] = actions_.try_emplace(command);
  if (is_new) {
    Reply refusal;
    entry->second = model_->description().action_for(*command, refusal);
  }
  return entry->second;
}

ModelState ModelSearch::after(ModelState state, PathView moves) {
  for (const Move& move : moves) {
    const std::optional<Action>& action = action_for(move.command);
    for (std::uint32_t held = 0; action && held < move.hold; ++held) {
      model_->execute(state, *action);
    }
  }
  return state;
}

void ModelSearch::learn(PathView path) {
  model_->reached(after(start_, path), reached_);
  for (std::size_t word = 0; word < known_.size(); ++word) known_[word] |= reached_[word];
}

bool ModelSearch::has_new_content(const ModelState& state) {
  model_->reached(state, reached_);
  for (std::size_t word = 0; word < known_.size(); ++word) {
    if ((reached_[word] & ~known_[word]) != 0) return true;
  }
  return false;
}

std::optional<Path> ModelSearch::way_to_new_content(PathView base) {
  std::size_t known = 0;
  for (const std::uint64_t word : known_) known += static_cast<std::size_t>(std::popcount(word));
  const GameDescription& description = model_->description();
  if (known == description.info.content.size()) return std::nullopt;
  const ModelState from = after(start_, base);
  std::uint64_t transitions = 0;
  for (int refinement = 0; refinement < description.refinements; ++refinement) {
    if (std::optional<Path> way = search(from, refinement, transitions)) return way;
  }
  return std::nullopt;
}

// Breadth first, merging states by the game's coarse key.
std::optional<Path> ModelSearch::search(const ModelState& from, int refinement,
                                        std::uint64_t& transitions) {
  struct Visit {
    ModelState state;
    std::size_t parent = 0;
    Action action{};
  };
  std::vector<Visit> visits = {{from}};
  absl::flat_hash_set<std::uint64_t> keys = {model_->coarse_key(from, refinement)};
  const std::size_t max_visits = kMaxSearchBytes / (model_->packed_size() + sizeof(Visit));
  std::vector<Action> room;
  ModelState next;
  for (std::size_t at = 0; at < visits.size(); ++at) {
    if (transitions > kMaxSearchTransitions || visits.size() > max_visits) break;
    for (const Action& action : model_->legal(visits[at].state, room, refinement)) {
      next = visits[at].state;
      model_->execute(next, action);
      ++transitions;
      steps_played_ += action.hold;
      const bool is_found = has_new_content(next);
      if (!is_found && !keys.insert(model_->coarse_key(next, refinement)).second) continue;
      visits.push_back({next, at, action});
      if (!is_found) continue;
      Path way;
      for (std::size_t link = visits.size() - 1; link != 0; link = visits[link].parent) {
        way.push_back(pool_.move_for(model_->description().command_for(visits[link].action)));
      }
      std::reverse(way.begin(), way.end());
      return way;
    }
  }
  return std::nullopt;
}

// The accepted moves up to the step that meets the goal, if one does within the cost.
std::optional<Path> ModelSearch::cheaper_way(ModelState state, PathView moves, const Goal& goal,
                                             std::uint64_t max_cost) {
  Path played;
  std::uint64_t steps = 0;
  for (const Move& move : moves) {
    const std::optional<Action>& action = action_for(move.command);
    const std::uint32_t hold = move.hold + (&move == &moves.back() ? kLastMoveExtension : 0);
    for (std::uint32_t held = 0; action && held < hold; ++held) {
      const Tick ticks = model_->execute(state, *action);
      if (ticks == 0) break;
      ticks_played_ += ticks;
      ++steps_played_;
      append_step(played, move.command);
      if (++steps + kStepsPerMove * played.size() > max_cost) return std::nullopt;
      model_->reached(state, reached_);
      if (reached_ == goal.content && model_->status(state) == goal.status) return played;
    }
  }
  return std::nullopt;
}

void ModelSearch::mutate(Path& moves, Random& random) const {
  const std::size_t at = random.below(moves.size());
  const auto place = moves.begin() + static_cast<std::ptrdiff_t>(at);
  const std::size_t kind = random.below(4);
  if (kind == 0 && moves.size() > 1) {
    const std::size_t most = std::min(moves.size() - at, moves.size() - 1);
    moves.erase(place,
                place + static_cast<std::ptrdiff_t>(1 + random.below(1 + random.below(most))));
  } else if (kind == 1 && at + 1 < moves.size()) {
    const Move dropped = moves[at + random.below(2)];
    *place = {dropped == *place ? place[1].command : place->command, place->hold + place[1].hold};
    moves.erase(place + 1);
  } else if (kind == 2) {
    place->command = random.pick(hints_.empty() ? moves : hints_).command;
  } else {
    const std::uint32_t reach = place->hold / 2 + 1;
    place->hold =
        std::max(place->hold + static_cast<std::uint32_t>(random.below(2 * reach + 1)), reach + 1) -
        reach;
  }
}

// Hill climbing: a changed path is kept if it still gets there and costs no more.
Path ModelSearch::straightened(PathView base, Path moves, Random& random) {
  const ModelState from = after(start_, base);
  const ModelState end = after(from, moves);
  Goal goal{{}, model_->status(end)};
  model_->reached(end, goal.content);
  const std::uint64_t limit = ticks_played_ + kStraighteningTicks;
  const std::uint64_t trials = std::min(kMaxStraighteningTrials, 200 * steps_in(moves));
  Path changed;
  for (std::uint64_t trial = 0; trial < trials && ticks_played_ < limit; ++trial) {
    changed = moves;
    do {
      mutate(changed, random);
    } while (random.one_in(2));
    if (auto way = cheaper_way(from, changed, goal, cost_of(moves))) moves = *std::move(way);
  }
  return moves;
}

}  // namespace lockstep::compare
