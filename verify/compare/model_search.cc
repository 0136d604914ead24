#include "verify/compare/model_search.h"

#include <algorithm>

#include "traverse/search/search.h"
#include "traverse/seek/seek.h"
#include "traverse/space/model_space.h"

namespace lockstep::compare {
namespace {

constexpr std::uint64_t kMaxCoarseTransitions = 200'000;
constexpr std::size_t kMaxCoarseBytes = std::size_t{64} << 20;
constexpr std::size_t kMaxSeekBytes = std::size_t{192} << 20;
constexpr std::uint64_t kShorteningTicks = 600'000;
constexpr std::uint64_t kMaxShorteningTrials = 20'000;
// Shrinking plays a path once for each of its moves, so a move costs as much as many steps.
constexpr std::uint64_t kStepsPerMove = 24;
constexpr std::uint32_t kLastMoveExtension = 48;

// A step costs more the larger the state is, and a short comparison is not worth a long seek.
std::uint64_t most_seek_steps(const Model& model, std::optional<std::uint64_t> compared_steps) {
  constexpr std::uint64_t kMostSteps = 1'000'000;
  constexpr std::uint64_t kStepsPerComparedStep = 1'000;
  const std::uint64_t worth =
      std::min(compared_steps.value_or(kMostSteps), kMostSteps) * kStepsPerComparedStep;
  return std::min(worth, kMostSteps) / (model.state_size() / 1024 + 1);
}

std::uint64_t cost_of(PathView moves) { return steps_in(moves) + kStepsPerMove * moves.size(); }

}  // namespace

ModelSearch::ModelSearch(std::shared_ptr<const Model> model, std::uint64_t game_seed,
                         CommandPool& pool, std::optional<std::uint64_t> compared_steps)
    : model_(std::move(model)),
      game_seed_(game_seed),
      start_(model_->reset(game_seed)),
      pool_(pool),
      most_seek_steps_(most_seek_steps(*model_, compared_steps)) {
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
  const ModelState end = after(start_, path);
  knows_win_ = knows_win_ || model_->status(end) == GameStatus::won;
  model_->reached(end, reached_);
  for (std::size_t word = 0; word < known_.size(); ++word) known_[word] |= reached_[word];
}

// Plays the moves on `state`.
std::vector<Command> ModelSearch::accepted_commands(PathView moves, ModelState& state) {
  std::vector<Command> commands;
  for (const Move& move : moves) {
    const std::optional<Action>& action = action_for(move.command);
    for (std::uint32_t held = 0; action && held < move.hold; ++held) {
      if (model_->execute(state, *action) != 0) commands.push_back(*move.command);
    }
  }
  return commands;
}

// About how many steps one transition of a coarse search stands for.
std::uint64_t ModelSearch::mean_hold(int refinement) const {
  std::vector<Action> room;
  const std::span<const Action> actions = model_->legal(start_, room, refinement);
  std::uint64_t steps = 0;
  for (const Action& action : actions) steps += action.hold;
  return actions.empty() ? 1 : steps / actions.size();
}

absl::StatusOr<ModelSearch::Ways> ModelSearch::search_coarsely(const Request& request) {
  std::uint64_t transitions = 0;
  for (int refinement = 0;
       refinement < model_->description().refinements && transitions < kMaxCoarseTransitions;
       ++refinement) {
    // Its limits end the search long before the plan's room does, so it stays in memory.
    Cluster alone;
    SearchContext context(
        alone, {.table_bytes = 256 * kMaxCoarseBytes, .exchange_bytes = kMaxCoarseBytes}, "");
    context.control = std::make_shared<RunControl>(request.should_stop);
    LOCKSTEP_ASSIGN(const auto space, model_space(*model_, request.query, refinement, 1));
    const SearchOptions options{
        .max_states = kMaxCoarseBytes / model_record_size(*model_, refinement),
        .max_transitions = kMaxCoarseTransitions - transitions,
        .wanted = request.wanted,
        .wants_any = true,
        .softlocks = SearchOptions::Softlocks::skip};
    LOCKSTEP_ASSIGN(SearchResult result, search(context, *space, options));
    transitions += result.transitions;
    steps_played_ += result.transitions * mean_hold(refinement);
    std::erase_if(result.first, [&](const auto& way) {
      return !way.second.path || !std::ranges::binary_search(request.wanted, way.first);
    });
    if (!result.first.empty()) return std::move(result.first);
  }
  return Ways();
}

absl::StatusOr<ModelSearch::Ways> ModelSearch::seek(const Request& request) {
  const seek::Options options{
      .seed = ++seeks_, .wanted = request.wanted, .wants_any = true, .max_steps = seek_steps_};
  Cluster alone;
  SearchContext context(alone, {.table_bytes = kMaxSeekBytes}, "");
  context.control = std::make_shared<RunControl>(request.should_stop);
  LOCKSTEP_ASSIGN(seek::Result result,
                  seek::run(context, seek::model_game(*model_, request.query), options));
  steps_played_ += result.steps;
  // Content that is out of reach must not take all the time.
  seek_steps_ = result.search.first.empty() ? seek_steps_ / 2 : most_seek_steps_;
  return std::move(result.search.first);
}

absl::StatusOr<std::optional<Path>> ModelSearch::path_to_new_content(
    PathView base, const std::function<bool()>& should_stop) {
  const ScenarioInfo& info = model_->description().info;
  Request request{.should_stop = should_stop};
  for (std::uint32_t mark = 0; mark < info.content.size(); ++mark) {
    if (!has_mark(known_, mark)) request.wanted.push_back(mark);
  }
  if (info.has_goal.value_or(false) && !knows_win_) request.wanted.push_back(kWinMark);
  if (request.wanted.empty() || model_->key_size() == 0) return std::nullopt;
  ModelState from = start_;
  request.query = {{"", game_seed_}, accepted_commands(base, from)};

  // The oracle pays for every step of a way, and a coarse search finds shorter ones than a seek.
  LOCKSTEP_ASSIGN(Ways ways, search_coarsely(request));
  if (ways.empty()) {
    LOCKSTEP_ASSIGN(ways, seek(request));
  }
  if (ways.empty()) return std::nullopt;
  const auto nearest =
      std::ranges::min_element(ways, {}, [](const auto& way) { return way.second.depth; });
  Path path;
  for (const Command& command : *nearest->second.path) path.push_back(pool_.move_for(command));
  return path;
}

// The accepted moves up to the step that meets the goal, if one does within the cost.
std::optional<Path> ModelSearch::cheaper_path(ModelState state, PathView moves, const Goal& goal,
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
Path ModelSearch::shortened(PathView base, Path moves, Random& random) {
  const ModelState from = after(start_, base);
  const ModelState end = after(from, moves);
  Goal goal{{}, model_->status(end)};
  model_->reached(end, goal.content);
  const std::uint64_t limit = ticks_played_ + kShorteningTicks;
  const std::uint64_t trials = std::min(kMaxShorteningTrials, 200 * steps_in(moves));
  Path changed;
  for (std::uint64_t trial = 0; trial < trials && ticks_played_ < limit; ++trial) {
    changed = moves;
    do {
      mutate(changed, random);
    } while (random.one_in(2));
    if (auto way = cheaper_path(from, changed, goal, cost_of(moves))) moves = *std::move(way);
  }
  return moves;
}

}  // namespace lockstep::compare
