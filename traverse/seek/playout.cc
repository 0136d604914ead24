#include "traverse/seek/playout.h"

#include <algorithm>
#include <array>

#include "base/bits.h"

namespace lockstep::seek {
namespace {

// A playout draws its length, and the longest of its holds, from these.
constexpr std::array<std::uint32_t, 4> kPlayoutMoves = {3, 5, 8, 12};
constexpr std::array<std::uint32_t, 6> kLongestHolds = {4, 12, 20, 20, 32, 48};
constexpr std::array<std::uint32_t, 6> kLongestRepeats = {1, 1, 1, 1, 4, 16};
// A move that finds a new cell earns a few more, up to a limit.
constexpr std::uint32_t kMovesAfterAFind = 2;
constexpr std::size_t kMostMoves = 32;
constexpr std::uint32_t kMostRefusals = 64;
constexpr std::uint32_t kMostStepsLate = 16;
// A compiled state up to this size is saved at every stop, which is cheaper than replaying to it.
constexpr std::size_t kCheapSaveBytes = std::size_t{16} << 10;
constexpr std::size_t kSampleBytes = std::size_t{256} << 10;

class RandomPlay {
 public:
  RandomPlay(const SeekState& state, const SaveCache& saves, Player& player,
             const PlayoutOptions& options)
      : state_(state),
        archive_(state.archive),
        guide_(state.guide),
        saves_(saves),
        player_(player),
        options_(options),
        random_(options.seed),
        pace_(random_.below(kLongestHolds.size())),
        rivals_(random_.one_in(2) ? 0 : 2) {
    const std::size_t coarse_in_four = guide_.uses_coarse_key() ? 3 : 2;
    if (random_.below(4) < coarse_in_four) refinement_ = guide_.refinement();
  }

  absl::StatusOr<Playout> run() {
    LOCKSTEP_TRY(start());
    for (const std::uint32_t node : options_.outset.borrowed) {
      LOCKSTEP_ASSIGN(const bool is_on_course, follow(node));
      if (!is_on_course) break;
    }
    const std::size_t most_moves = playout_.moves.size() + kMostMoves;
    std::optional<Move> again;
    std::uint32_t refusals = 0;
    for (std::uint32_t left = random_.pick(kPlayoutMoves);
         left > 0 && goes_on() && playout_.moves.size() < most_moves;) {
      LOCKSTEP_ASSIGN(const std::optional<Move> move, again ? again : choose());
      if (!move) break;
      LOCKSTEP_ASSIGN(const std::uint32_t steps, play(*move));
      again = found_a_cell_ && !random_.one_in(3) ? move : std::nullopt;
      if (steps == 0 && ++refusals == kMostRefusals) break;
      if (steps == 0) continue;
      left = std::max(left - 1, found_a_cell_ ? kMovesAfterAFind : 0);
      LOCKSTEP_TRY(add_to_sample());
    }
    return std::move(playout_);
  }

 private:
  [[nodiscard]] bool goes_on() const { return !is_over_ && here_.steps < options_.most_steps; }

  // Plays the moves that led to a node of another region. Timing differs between regions, so it
  // keeps in step by the places, and not by the count of steps.
  absl::StatusOr<bool> follow(std::uint32_t number) {
    const Node& node = archive_.nodes[number];
    const std::uint64_t place = archive_.places[node.place].key;
    const std::optional<std::uint64_t> until =
        node.arrives && here_.place != place ? std::optional(place) : std::nullopt;
    const std::span<const Move> moves = archive_.moves_of(number);
    for (const Move move : moves) {
      if (!goes_on() || here_.place == until) break;
      LOCKSTEP_TRY(play(move, until).status());
    }
    if (goes_on() && here_.place != place && !moves.empty()) {
      LOCKSTEP_TRY(play({moves.back().command, kMostStepsLate}, place).status());
    }
    return goes_on() && here_.place == place;
  }

  // Of the cell's nodes, one of the least tried.
  std::uint32_t pick_node(const Cell& cell) {
    std::pair<std::uint64_t, std::uint32_t> best{UINT64_MAX, kNone};
    for (const std::uint32_t node : cell.nodes) {
      if (node == kNone) continue;
      best = std::min(best,
                      {archive_.nodes[node].tries * std::uint64_t{64} + random_.below(128), node});
    }
    return best.second;
  }

  absl::Status start() {
    const Cell& cell = archive_.cells[options_.outset.cell];
    playout_.cell = options_.outset.cell;
    playout_.node = pick_node(cell);
    LOCKSTEP_ASSIGN(const bool replayed, saves_.go_to(archive_, playout_.node, player_));
    if (replayed) {
      LOCKSTEP_ASSIGN(playout_.start, player_.mark());
    }
    const Space::Inspection seen = player_.inspect();
    marks_.assign(seen.marks.begin(), seen.marks.end());
    is_over_ = seen.status != GameStatus::running;
    LOCKSTEP_ASSIGN(reading_, guide_.read(player_, marks_));
    const Region& region = archive_.regions[cell.region];
    here_ = {region.key, region.score, region.gain_places, reading_.place, reading_.place};
    here_.steps = archive_.nodes[playout_.node].steps;
    if (!options_.takes_sample) return absl::OkStatus();
    playout_.sample.emplace();
    LOCKSTEP_TRY(play_twins());
    return add_to_sample();
  }

  absl::Status play_twins() {
    for (int twin = 0; twin < 2 && !is_over_; ++twin) {
      LOCKSTEP_ASSIGN(const std::size_t count, player_.list(LOCKSTEP_EXACT, random_.next()));
      if (count == 0) break;
      const Player::Offer offer = player_.offer(random_.below(count));
      LOCKSTEP_TRY(
          player_.play({offer.move.command, offer.can_hold ? kLongestHolds[pace_] : 1}).status());
      LOCKSTEP_ASSIGN(const std::string_view values, player_.values());
      playout_.sample->twins.emplace_back(values);
      LOCKSTEP_TRY(player_.can_restore(playout_.start)
                       ? player_.restore(playout_.start)
                       : saves_.go_to(archive_, playout_.node, player_).status());
    }
    return absl::OkStatus();
  }

  absl::Status add_to_sample() {
    // What changes as the game ends says nothing about the way there.
    if (!playout_.sample || is_over_) return absl::OkStatus();
    std::vector<Sample::State>& states = playout_.sample->states;
    if (states.size() >= 2 && states.size() * guide_.state_bytes() > kSampleBytes)
      return absl::OkStatus();
    LOCKSTEP_ASSIGN(const std::string_view values, player_.values());
    states.push_back(
        {std::string(values), std::string(player_.bytes()), std::string(player_.memory())});
    return absl::OkStatus();
  }

  [[nodiscard]] double success_of(std::uint32_t command) const {
    const CommandRecord record =
        command < state_.commands_used.size() ? state_.commands_used[command] : CommandRecord();
    return static_cast<double>(record.finds + 1) / static_cast<double>(record.uses + 2);
  }

  absl::StatusOr<std::optional<Move>> choose() {
    LOCKSTEP_ASSIGN(const std::size_t count, player_.list(refinement_, random_.next()));
    if (count == 0) return std::nullopt;
    Player::Offer offer = player_.offer(random_.below(count));
    for (int rival = 0; rival < rivals_; ++rival) {
      const Player::Offer other = player_.offer(random_.below(count));
      if (success_of(other.move.command) > success_of(offer.move.command)) offer = other;
    }
    if (offer.move.hold == 1) {
      offer.move.hold += random_.below((offer.can_hold ? kLongestHolds : kLongestRepeats)[pace_]);
    }
    return offer.move;
  }

  // The steps that it took. It stops early in the place `until`.
  absl::StatusOr<std::uint32_t> play(Move move, std::optional<std::uint64_t> until = {}) {
    const auto hold = static_cast<std::uint32_t>(
        std::min<std::uint64_t>(move.hold, options_.most_steps - here_.steps));
    found_a_cell_ = false;
    std::uint32_t played = 0;
    while (played < hold && !is_over_ && here_.place != until) {
      LOCKSTEP_ASSIGN(const Player::Stretch stretch,
                      player_.play_watching({move.command, hold - played}, guide_.watched()));
      if (stretch.steps == 0) break;
      played += stretch.steps;
      here_.steps += stretch.steps;
      LOCKSTEP_TRY(observe(stretch.was_refused || played == hold));
      if (stretch.was_refused) break;
    }
    if (played == 0) return 0;
    playout_.moves.push_back({move.command, played});
    playout_.found_a_cell.push_back(found_a_cell_);
    return played;
  }

  void note_marks(const Space::Inspection& seen) {
    marks_.assign(seen.marks.begin(), seen.marks.end());
    for_each_mark(seen, [this](std::uint32_t mark) {
      if (!state_.found.contains(mark)) playout_.finds.push_back({mark, here_.steps});
    });
  }

  absl::Status observe(bool ends_move) {
    const Space::Inspection seen = player_.inspect();
    is_over_ = seen.status != GameStatus::running;
    if (is_over_ || !std::ranges::equal(seen.marks, marks_)) note_marks(seen);
    playout_.saw_loss = seen.status == GameStatus::lost;
    if (is_over_) return absl::OkStatus();

    LOCKSTEP_ASSIGN(const Reading now, guide_.read(player_, marks_));
    const bool has_progressed = now.progress != reading_.progress;
    if (!has_progressed && now.place == reading_.place && !ends_move) return absl::OkStatus();
    here_.is_gain = static_cast<std::int64_t>(now.gains - reading_.gains) > 0;
    if (here_.is_gain) here_.gain_places += mixed(now.place, 0);
    if (has_progressed) here_.region = mixed(now.progress, here_.gain_places);
    here_.score = now.score;
    here_.place_before = reading_.place;
    here_.place = now.place;
    here_.slot = guide_.uses_coarse_key() ? 0 : guide_.disturbance(player_.bytes()) % kNodesInACell;
    reading_ = now;
    return stop_if_worthwhile();
  }

  absl::Status stop_if_worthwhile() {
    const Archive::Worth worth = archive_.worth_of(here_);
    if (worth == Archive::Worth::nothing) return absl::OkStatus();
    bool is_new_cell = worth == Archive::Worth::new_cell;
    for (const Playout::Stop& stop : playout_.stops) {
      if (stop.visit.place != here_.place || stop.visit.region != here_.region) continue;
      if (stop.visit.slot == here_.slot) return absl::OkStatus();
      is_new_cell = false;
    }
    found_a_cell_ = found_a_cell_ || is_new_cell;
    playout_.stops.push_back({here_});
    if (!player_.memory().empty() && player_.memory().size() <= kCheapSaveBytes) {
      LOCKSTEP_ASSIGN(playout_.stops.back().mark, player_.mark());
    }
    return absl::OkStatus();
  }

  const SeekState& state_;
  const Archive& archive_;
  const Guide& guide_;
  const SaveCache& saves_;
  Player& player_;
  const PlayoutOptions& options_;
  Random random_;
  std::size_t pace_;
  int rivals_;  // A command must have done better than this many others.
  int refinement_ = LOCKSTEP_EXACT;

  Playout playout_;
  Visit here_;
  Reading reading_;
  std::vector<std::uint64_t> marks_;
  bool is_over_ = false;
  bool found_a_cell_ = false;
};

}  // namespace

absl::StatusOr<Playout> play_out(const SeekState& state, const SaveCache& saves, Player& player,
                                 const PlayoutOptions& options) {
  return RandomPlay(state, saves, player, options).run();
}

void for_each_mark(const Space::Inspection& seen, const std::function<void(std::uint32_t)>& take) {
  if (seen.status == GameStatus::won) take(kWinMark);
  for_each_bit(seen.marks, take);
}

}  // namespace lockstep::seek
