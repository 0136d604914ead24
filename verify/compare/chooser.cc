#include "verify/compare/chooser.h"

#include <array>
#include <numeric>

namespace lockstep::compare {
namespace {

// A long list that has not changed for a while, like a pad's, is asked for less often.
constexpr std::size_t kLongList = 64;
constexpr int kEqualListsForSteady = 1;
constexpr int kMovesPerSteadyListing = 8;

constexpr std::array<std::uint32_t, 8> kHolds = {1, 2, 4, 8, 12, 16, 24, 40};
constexpr std::array<std::uint32_t, 8> kRepeats = {1, 1, 1, 1, 1, 2, 4, 10};

}  // namespace

absl::Status Chooser::list_candidates() {
  const std::vector<Command>& alphabet = context_.options.alphabet;
  const bool is_steady = listed_.size() >= kLongList && equal_lists_ >= kEqualListsForSteady;
  is_fresh_ = true;
  if (!alphabet.empty()) {
    if (listed_.empty()) listed_ = alphabet;
  } else if (lister_.hello().can("sample")) {
    LOCKSTEP_ASSIGN(listed_, lister_.cursor().session().sample_legal(random_.next()));
  } else if (is_steady && !was_refused_ && ++moves_since_listing_ < kMovesPerSteadyListing) {
    is_fresh_ = false;
  } else {
    LOCKSTEP_ASSIGN(std::vector<Command> legal, lister_.cursor().legal());
    equal_lists_ = legal == listed_ ? equal_lists_ + 1 : 0;
    moves_since_listing_ = 0;
    listed_ = std::move(legal);
  }
  open_.resize(listed_.size());
  std::iota(open_.begin(), open_.end(), 0);
  return absl::OkStatus();
}

// Half of the guided picks give each command name the same chance, however many forms it has.
std::size_t Chooser::pick_candidate() {
  if (context_.options.unguided || random_.one_in(2)) return random_.below(open_.size());
  std::vector<std::size_t> runs;
  for (std::size_t at = 0; at < open_.size(); ++at) {
    if (at == 0 || listed_[open_[at]].name != listed_[open_[at - 1]].name) runs.push_back(at);
  }
  const std::size_t run = random_.below(runs.size());
  const std::size_t end = run + 1 < runs.size() ? runs[run + 1] : open_.size();
  return runs[run] + random_.below(end - runs[run]);
}

std::uint32_t Chooser::pick_hold(const Command& command) {
  return random_.pick(context_.pool.can_hold(command) ? kHolds : kRepeats);
}

absl::StatusOr<std::optional<Move>> Chooser::next() {
  if (lister_.state().is_over()) return std::nullopt;
  const bool compare = !context_.options.unguided;
  last_.reset();
  const bool has_hints =
      context_.model_search != nullptr && !context_.model_search->hints().empty();
  if (compare && !was_refused_ && has_hints && !random_.one_in(3)) {
    is_fresh_ = false;
    const Command* hint = random_.pick(context_.model_search->hints()).command;
    return Move{hint, pick_hold(*hint)};
  }
  if (!was_refused_ || !is_fresh_) LOCKSTEP_TRY(list_candidates());
  was_refused_ = false;
  if (open_.empty()) return std::nullopt;
  last_ = pick_candidate();
  Move move = context_.pool.move_for(listed_[open_[*last_]]);
  if (compare && move.hold == 1) move.hold = pick_hold(*move.command);
  return move;
}

void Chooser::refused() {
  was_refused_ = true;
  if (last_) open_.erase(open_.begin() + static_cast<std::ptrdiff_t>(*last_));
}

}  // namespace lockstep::compare
