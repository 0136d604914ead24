#include "verify/compare/path_cursor.h"

#include "base/text.h"
#include "verify/compare/random.h"

namespace lockstep::compare {
namespace {

// An external runtime may keep a whole machine's memory for each.
constexpr std::size_t kExternalMarks = 2048;
constexpr std::size_t kInProcessMarks = 100'000;
constexpr std::size_t kMaxSavedBytes = std::size_t{128} << 20;

std::uint64_t key_after(std::uint64_t key, const Command* command) {
  return mixed(key, reinterpret_cast<std::uintptr_t>(command));
}

}  // namespace

absl::Status PathCursor::reset() {
  LOCKSTEP_TRY(cursor_.reset());
  position_ = 0;
  return absl::OkStatus();
}

absl::StatusOr<std::optional<std::size_t>> PathCursor::rewind(PathView path) {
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
    marks_.splice(marks_.begin(), marks_, found->second);
    LOCKSTEP_ASSIGN(const bool arrived, cursor_.go_to(found->second->mark, {}));
    if (!arrived) {
      return cursor_.contradiction("it refuses its own save: " + excerpt(reply().message, 300));
    }
    position_ = keys[moves];
    return moves;
  }
  return std::nullopt;
}

absl::Status PathCursor::go_to(PathView path) {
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

absl::Status PathCursor::step(const Command* command) {
  LOCKSTEP_TRY(cursor_.step(*command));
  if (position_) position_ = key_after(*position_, command);
  return absl::OkStatus();
}

absl::Status PathCursor::forget_marks() {
  forget_position();
  by_key_.clear();
  saved_bytes_ = 0;
  for (const Entry& entry : std::exchange(marks_, {})) LOCKSTEP_TRY(cursor_.drop(entry.mark));
  return absl::OkStatus();
}

absl::Status PathCursor::mark() {
  if (!can_restore() || !position_ || by_key_.contains(*position_)) return absl::OkStatus();
  LOCKSTEP_ASSIGN(Mark mark, cursor_.mark());
  saved_bytes_ += mark.saved.size();
  marks_.push_front({*position_, std::move(mark)});
  by_key_[*position_] = marks_.begin();
  const bool in_process = cursor_.runtime().traits().in_process;
  while (marks_.size() > (in_process ? kInProcessMarks : kExternalMarks) ||
         saved_bytes_ > kMaxSavedBytes) {
    const Entry oldest = std::move(marks_.back());
    marks_.pop_back();
    by_key_.erase(oldest.key);
    saved_bytes_ -= oldest.mark.saved.size();
    LOCKSTEP_TRY(cursor_.drop(oldest.mark));
  }
  return absl::OkStatus();
}

}  // namespace lockstep::compare
