#include "traverse/seek/seek.h"

#include <algorithm>
#include <bit>

#include "base/cat.h"
#include "traverse/report.h"
#include "traverse/seek/playout.h"
#include "traverse/seek/shorten.h"

namespace lockstep::seek {
namespace {

// A round's playouts are played in parallel, and then taken into the archive in order.
constexpr std::size_t kDives = 3;
constexpr std::uint32_t kPlayoutsOfADive = 4;
constexpr std::size_t kPlayoutsInARound = 16;
constexpr std::uint64_t kRoundsOfExploring = 4;

// At first every playout is a sample, and later one in so many rounds.
constexpr std::uint64_t kRoundsOfSamples = 4;
constexpr std::uint64_t kRoundsPerSample = 4;
constexpr std::uint64_t kRoundsPerLateSample = 32;
constexpr std::size_t kLargeStateBytes = std::size_t{64} << 10;
// Until this round, better gauges are worth starting again for even if there is progress.
constexpr std::uint64_t kLastEarlyRound = 256;

// A pass has run dry after this many rounds with no new cell, for each cell that it has.
constexpr std::uint64_t kDryRoundsPerCell = 2;
constexpr std::uint64_t kMostDryPasses = 4;
// Telling all states apart is given up if they turn out to be many.
constexpr std::size_t kLeastCellsTooFine = 10'000;

constexpr std::size_t kMostSaveBytes = std::size_t{512} << 20;
constexpr std::uint64_t kLeastShortening = 400'000;
constexpr std::uint64_t kLeastExternalShortening = 4'000;

// The part of the moves between two counts of steps.
Moves part_between(const Moves& moves, std::uint32_t begin, std::uint32_t end) {
  Moves part;
  std::uint32_t at = 0;
  for (const Move& move : moves) {
    const std::uint32_t from = std::max(at, begin);
    at += move.hold;
    if (std::min(at, end) > from) part.push_back({move.command, std::min(at, end) - from});
  }
  return part;
}

class Seeker {
 public:
  Seeker(SearchContext& context, const Game& game, const Options& options)
      : context_(context),
        game_(game),
        options_(options),
        memory_(context.plan.table_bytes + context.plan.graph_bytes),
        players_(context.pool.workers()),
        saves_(players_, std::min(memory_ / 3, kMostSaveBytes)) {
    for (auto& player : players_) player = game.new_player(commands_);
  }

  absl::StatusOr<Result> run() {
    begin_phase("seeking", context_.time_limit.for_search());
    const absl::Status sought = seek();
    if (has_begun_) LOCKSTEP_TRY(state_.save(options_.checkpoints, commands_));
    LOCKSTEP_TRY(note_cut(sought));
    if (options_.wants_any) {
      std::erase_if(state_.found, [this](const auto& way) { return !is_wanted(way.first); });
    }
    std::map<std::uint32_t, Moves> shortened = state_.found;
    if (options_.shortens) LOCKSTEP_TRY(shorten_all(shortened));
    LOCKSTEP_TRY(note_cut(confirm_all(shortened)));
    result_.search.transitions = state_.moves;
    result_.search.saw_loss = state_.saw_loss;
    result_.cells = state_.cells;
    result_.steps = state_.steps;
    result_.depth = state_.depth;
    result_.gauges = state_.guide.spelling();
    return std::move(result_);
  }

 private:
  void begin_phase(std::string_view phase, Deadline deadline) {
    context_.progress.phase = phase;
    context_.control->set_deadline(deadline);
  }

  absl::Status note_cut(const absl::Status& status) {
    if (!absl::IsCancelled(status)) return status;
    if (result_.search.cut.empty()) result_.search.cut = message_of(status);
    if (status.message() != cut::kMaxStates) {
      context_.control->add(cut_short(message_of(status), context_.progress.phase));
    }
    return absl::OkStatus();
  }

  [[nodiscard]] bool is_wanted(std::uint32_t mark) const {
    return std::ranges::count(options_.wanted, mark) > 0;
  }

  [[nodiscard]] bool has_wanted() const {
    const auto is_found = [this](std::uint32_t mark) { return state_.found.contains(mark); };
    return options_.wants_any ? std::ranges::any_of(options_.wanted, is_found)
                              : std::ranges::all_of(options_.wanted, is_found);
  }

  absl::Status seek() {
    LOCKSTEP_TRY(begin());
    using Clock = SearchContext::Clock;
    const Clock::time_point began = Clock::now();
    const std::uint64_t resumed = state_.cells;
    for (Clock::time_point saved = began; !has_wanted() && state_.dry_passes < kMostDryPasses;) {
      LOCKSTEP_TRY(context_.poll(0));
      if (state_.cells >= options_.max_cells.value_or(UINT64_MAX) ||
          state_.steps >= options_.max_steps.value_or(UINT64_MAX)) {
        return absl::CancelledError(cut::kMaxStates);
      }
      if (state_.archive.nodes.empty()) LOCKSTEP_TRY(begin_pass());
      LOCKSTEP_TRY(play_round());
      if (is_pass_over()) end_pass();
      const std::chrono::duration<double> spent = Clock::now() - began;
      context_.progress.states = state_.cells;
      context_.progress.depth = state_.depth;
      context_.progress.states_per_second = static_cast<std::uint64_t>(
          static_cast<double>(state_.cells - resumed) / (spent.count() + 1e-6));
      if (Clock::now() - saved < options_.checkpoints.interval) continue;
      LOCKSTEP_TRY(state_.save(options_.checkpoints, commands_));
      saved = Clock::now();
    }
    end_pass();
    return absl::OkStatus();
  }

  absl::Status at_entry(const std::function<absl::Status()>& look) {
    return players_.front()->attempt([&] {
      LOCKSTEP_TRY(players_.front()->go_to_entry());
      return look();
    });
  }

  absl::Status begin() {
    Player& player = *players_.front();
    LOCKSTEP_TRY(at_entry([&] {
      for_each_mark(player.inspect(), [this](std::uint32_t mark) { state_.found[mark]; });
      return state_.guide.begin(game_, options_.hints, player);
    }));
    LOCKSTEP_ASSIGN(const bool resumes,
                    state_.load(options_.checkpoints, commands_, *context_.control));
    if (resumes) {
      context_.on_note(
          cat("resuming from ", state_.cells, " cells in ", options_.checkpoints.folder));
    }
    has_begun_ = true;
    return absl::OkStatus();
  }

  absl::Status begin_pass() {
    Player& player = *players_.front();
    Reading entry;
    LOCKSTEP_TRY(at_entry([&]() -> absl::Status {
      LOCKSTEP_ASSIGN(entry, state_.guide.read(player, player.inspect().marks));
      return absl::OkStatus();
    }));
    state_.archive.add({mixed(entry.progress, 0), entry.score, 0, entry.place}, kNone, kNone, {});
    state_.dives.assign(kDives, {});
    state_.pass_began = state_.last_new_cell = state_.last_best_score = state_.round;
    ++state_.cells;
    return absl::OkStatus();
  }

  // A pass ends when its memory is full, when it runs dry, or when the samples suggest other
  // gauges.
  bool is_pass_over() {
    const std::uint64_t round = state_.round;
    if (state_.archive.bytes() > memory_ / 3 ||
        state_.archive.nodes.size() > kNone / kPlayoutsInARound / 4) {
      return true;
    }
    Guide& guide = state_.guide;
    const std::size_t cells = state_.archive.cells.size();
    const bool is_finest = guide.tells_all_states_apart();
    if (is_finest && state_.dry_passes > 0 &&
        cells > kLeastCellsTooFine + kPlayoutsInARound * state_.pass_began / 4) {
      state_.dry_passes = 0;
      guide.coarsen();
      return true;
    }
    // A pass that follows others is given as long as they took.
    const std::uint64_t earlier = is_finest ? 0 : state_.pass_began;
    if (round - state_.last_new_cell > std::max(earlier, kDryRoundsPerCell * (cells + 8))) {
      state_.dry_passes = is_finest ? state_.dry_passes + kMostDryPasses / 2 : 1;
      state_.guide.refine();
      state_.guide.choose_gauges();
      return true;
    }
    const bool is_stalled = round - state_.last_best_score > (round - state_.pass_began) / 2;
    return round >= kRoundsOfSamples && std::has_single_bit(round) &&
           (round <= kLastEarlyRound || is_stalled) && state_.guide.choose_gauges();
  }

  void end_pass() {
    saves_.clear();
    state_.archive = {};
  }

  [[nodiscard]] bool takes_sample(std::size_t turn) const {
    const bool is_early = state_.round < kRoundsOfSamples;
    if (is_early && state_.guide.state_bytes() < kLargeStateBytes) return true;
    const bool is_settled = state_.round > kLastEarlyRound && state_.guide.reads_quickly();
    const std::uint64_t rounds = is_settled ? kRoundsPerLateSample : kRoundsPerSample;
    return turn == state_.round / rounds % kPlayoutsInARound &&
           (state_.round < kLastEarlyRound / 4 || state_.round % rounds == 0);
  }

  absl::Status play_round() {
    // While new places turn up, most playouts look for more of them.
    const std::size_t diving =
        state_.round < state_.last_new_place + kRoundsOfExploring ? 1 : kDives;
    const std::span<Dive> dives = std::span(state_.dives).first(diving);
    for (Dive& dive : dives) dive.plan(state_.archive);
    const std::uint64_t seed = mixed(options_.seed, state_.round);
    // Only a playout that reads every step can keep in step with a borrowed way.
    const bool may_borrow = state_.guide.reads_quickly();
    std::vector<Playout> playouts(kPlayoutsInARound);
    const auto play = [&](unsigned worker, std::size_t turn) {
      Random random(mixed(seed, turn));
      const std::size_t dive = turn / kPlayoutsOfADive;
      const PlayoutOptions plan{dive < diving
                                    ? dives[dive].pick_outset(state_.archive, may_borrow, random)
                                    : Outset{pick_outlying_cell(state_.archive, random)},
                                random.next(), takes_sample(turn),
                                std::min<std::uint64_t>(options_.max_depth.value_or(kNone), kNone)};
      return players_[worker]->attempt([&]() -> absl::Status {
        LOCKSTEP_TRY(context_.control->check());
        LOCKSTEP_ASSIGN(playouts[turn], play_out(state_, saves_, *players_[worker], plan));
        return absl::OkStatus();
      });
    };
    LOCKSTEP_TRY(context_.pool.run(playouts.size(), true, play));
    ++state_.round;
    for (std::size_t turn = 0; turn < playouts.size(); ++turn) {
      const std::size_t dive = turn / kPlayoutsOfADive;
      count(playouts[turn]);
      take_in(playouts[turn], dive < diving ? &dives[dive] : nullptr);
    }
    Random random(seed);
    for (Dive& dive : dives) dive.finish_round(state_.archive, kPlayoutsOfADive, random);
    return absl::OkStatus();
  }

  void count(const Playout& playout) {
    Archive& archive = state_.archive;
    Cell& cell = archive.cells[playout.cell];
    ++cell.tries;
    ++archive.nodes[playout.node].tries;
    ++archive.regions[cell.region].tries;
    ++archive.places[cell.place].tries;
    state_.moves += playout.moves.size();
    state_.steps += steps_in(playout.moves);
    state_.saw_loss = state_.saw_loss || playout.saw_loss;
    for (std::size_t at = 0; at < playout.moves.size(); ++at) {
      const std::size_t command = playout.moves[at].command;
      if (command >= state_.commands_used.size()) state_.commands_used.resize(command + 1);
      ++state_.commands_used[command].uses;
      state_.commands_used[command].finds += playout.found_a_cell[at] ? 1 : 0;
    }
    if (playout.sample) state_.guide.learn(*playout.sample);
  }

  void take_in(Playout& playout, Dive* dive) {
    Archive& archive = state_.archive;
    const std::uint32_t start = archive.nodes[playout.node].steps;
    saves_.add(archive, playout.node, std::move(playout.start));
    for (const auto& [mark, steps] : playout.finds) {
      if (state_.found.contains(mark)) continue;
      Moves& way = state_.found[mark] = archive.way_to(playout.node);
      for (const Move& move : part_between(playout.moves, 0, steps - start)) way.push_back(move);
    }
    std::uint32_t node = playout.node;
    std::uint32_t region = archive.cells[playout.cell].region;
    for (auto& [visit, mark] : playout.stops) {
      const Archive::Worth worth = archive.worth_of(visit);
      if (worth == Archive::Worth::nothing) {
        region = archive.cells[archive.find_cell(visit.region, visit.place)].region;
        continue;
      }
      const bool is_best = visit.score > archive.regions_by_score.rbegin()->first;
      const std::size_t gains_known = archive.gain_places.size();
      const std::uint32_t cell = archive.add(
          visit, region, node,
          part_between(playout.moves, archive.nodes[node].steps - start, visit.steps - start));
      node = static_cast<std::uint32_t>(archive.nodes.size() - 1);
      region = archive.cells[cell].region;
      saves_.add(archive, node, std::move(mark));
      if (dive != nullptr) dive->note_cell(archive, cell, worth == Archive::Worth::new_cell);
      if (worth != Archive::Worth::new_cell) continue;
      ++state_.cells;
      state_.depth = std::max<std::uint64_t>(state_.depth, visit.steps);
      state_.last_new_cell = state_.round;
      if (is_best) state_.last_best_score = state_.round;
      if (archive.places[archive.cells[cell].place].cells.size() == 1)
        state_.last_new_place = state_.round;
      if (dive == nullptr && (is_best || archive.gain_places.size() > gains_known)) {
        state_.dives.front().enter(archive, region);
      }
    }
  }

  // The win comes first. What the time does not suffice for stays long, which proves as much.
  absl::Status shorten_all(std::map<std::uint32_t, Moves>& ways) {
    begin_phase("shortening witnesses", context_.time_limit.for_analysis());
    Player& player = *players_.front();
    const std::uint64_t least =
        player.memory().empty() ? kLeastExternalShortening : kLeastShortening;
    for (auto way = ways.rbegin(); way != ways.rend(); ++way) {
      if (way->second.empty()) continue;
      const std::uint64_t effort =
          least + state_.steps / 4 / (way->first == kWinMark ? 1 : ways.size());
      const absl::Status status = player.attempt([&] {
        return shorten(player, state_.guide, *context_.control, way->first, effort, way->second);
      });
      if (absl::IsCancelled(status)) break;
      LOCKSTEP_TRY(status);
    }
    return absl::OkStatus();
  }

  absl::Status confirm_all(const std::map<std::uint32_t, Moves>& shortened) {
    begin_phase("confirming witnesses", context_.time_limit.for_tracing());
    Player& player = *players_.front();
    for (const auto& [mark, moves] : shortened) {
      const auto confirm = [&, mark = mark](const Moves& way) -> absl::Status {
        LOCKSTEP_ASSIGN(const bool is_real, leads_to(player, mark, way));
        if (!is_real) return absl::OkStatus();
        CommandPath path = commands_.spell(way);
        result_.search.first[mark] = {path.size(), "", std::move(path)};
        return absl::OkStatus();
      };
      for (const Moves* way : {&moves, &std::as_const(state_.found).at(mark)}) {
        if (!result_.search.first.contains(mark))
          LOCKSTEP_TRY(player.attempt([&] { return confirm(*way); }));
      }
      if (result_.search.first.contains(mark)) continue;
      context_.control->add({Caveat::Kind::swallowed,
                             "a way that was found did not repeat from the reset, so it was left "
                             "out; `lockstep check` may show why",
                             true});
    }
    return absl::OkStatus();
  }

  SearchContext& context_;
  const Game& game_;
  const Options& options_;
  std::size_t memory_;  // A third each for the archive, its checkpoint and the saves.
  CommandTable commands_;
  std::vector<std::unique_ptr<Player>> players_;
  SaveCache saves_;
  SeekState state_;
  bool has_begun_ = false;
  Result result_;
};

}  // namespace

absl::StatusOr<Result> run(SearchContext& context, const Game& game, const Options& options) {
  return Seeker(context, game, options).run();
}

}  // namespace lockstep::seek
