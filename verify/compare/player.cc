#include "verify/compare/player.h"

#include "verify/compare/random.h"

namespace lockstep::compare {
namespace {

// An external runtime may keep a whole machine's memory for each.
constexpr std::size_t kExternalCheckpoints = 2048;
constexpr std::size_t kCompiledCheckpoints = 100'000;
constexpr std::size_t kMaxCheckpointBytes = std::size_t{128} << 20;

std::uint64_t key_after(std::uint64_t key, const Command* command) {
  return mixed(key, reinterpret_cast<std::uintptr_t>(command));
}

}  // namespace

absl::StatusOr<Player> Player::open(const Runtime& runtime, const Start& start, bool may_restore) {
  LOCKSTEP_ASSIGN(Session session, runtime.start());
  std::size_t capacity = 0;
  if (may_restore && session.hello().can("save") && session.hello().can("restore")) {
    capacity = runtime.compiled() != nullptr ? kCompiledCheckpoints : kExternalCheckpoints;
  }
  return Player(std::move(session), start, capacity);
}

absl::Status Player::reset() {
  LOCKSTEP_TRY(session_.reset(start_));
  state_ = session_.reply();
  position_ = 0;
  return absl::OkStatus();
}

absl::StatusOr<std::optional<std::size_t>> Player::rewind(PathView path) {
  std::vector<Key> keys = {0};
  keys.reserve(path.size() + 1);
  for (const Move& move : path) {
    Key key = keys.back();
    for (std::uint32_t held = 0; held < move.hold; ++held) key = key_after(key, move.command);
    keys.push_back(key);
  }
  for (std::size_t moves = keys.size(); moves-- > 0;) {
    if (position_ == keys[moves]) return moves;
    const auto found = by_key_.find(keys[moves]);
    if (found == by_key_.end()) continue;
    checkpoints_.splice(checkpoints_.begin(), checkpoints_, found->second);
    LOCKSTEP_TRY(session_.restore(found->second->state));
    state_ = session_.reply();
    position_ = keys[moves];
    return moves;
  }
  return std::nullopt;
}

absl::Status Player::go_to(PathView path) {
  LOCKSTEP_ASSIGN(const std::optional<std::size_t> known, rewind(path));
  if (!known) {
    LOCKSTEP_TRY(reset());
    LOCKSTEP_TRY(mark());
  }
  for (const Move& move : path.subspan(known.value_or(0))) {
    for (std::uint32_t held = 0; held < move.hold; ++held) LOCKSTEP_TRY(step(move.command));
  }
  return mark();
}

absl::Status Player::step(const Command* command) {
  LOCKSTEP_TRY(session_.step(*command));
  ++steps_played_;
  if (position_) position_ = key_after(*position_, command);
  if (session_.reply().ok()) state_ = session_.reply();
  return absl::OkStatus();
}

absl::Status Player::mark() {
  if (!can_restore() || !position_ || by_key_.contains(*position_)) return absl::OkStatus();
  LOCKSTEP_ASSIGN(std::string state, session_.save());
  checkpoint_bytes_ += state.size();
  checkpoints_.push_front({*position_, std::move(state)});
  by_key_[*position_] = checkpoints_.begin();
  while (checkpoints_.size() > capacity_ || checkpoint_bytes_ > kMaxCheckpointBytes) {
    const Checkpoint oldest = std::move(checkpoints_.back());
    checkpoints_.pop_back();
    by_key_.erase(oldest.key);
    checkpoint_bytes_ -= oldest.state.size();
    // A runtime may give one name to equal states, and another checkpoint may still need it.
    if (!session_.hello().can("drop") || capacity_ == kCompiledCheckpoints) continue;
    bool shared = false;
    for (const Checkpoint& other : checkpoints_) shared = shared || other.state == oldest.state;
    if (!shared) LOCKSTEP_TRY(session_.drop(oldest.state));
  }
  return absl::OkStatus();
}

}  // namespace lockstep::compare
