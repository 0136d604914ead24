#include "traverse/seek/shorten.h"

#include <algorithm>

#include "traverse/search/search_result.h"

namespace lockstep::seek {
namespace {

// A changed way is given up once it has been off the old one's course for this many moves.
constexpr std::size_t kMostMovesOffCourse = 6;

bool shows(const Space::Inspection& seen, std::uint32_t mark) {
  return mark == kWinMark ? seen.status == GameStatus::won : has_mark(seen.marks, mark);
}

class Shortener {
 public:
  Shortener(Player& player, const Guide& guide, const RunControl& control, std::uint32_t mark,
            std::uint64_t effort, Moves& moves)
      : player_(player),
        guide_(guide),
        control_(control),
        mark_(mark),
        effort_(effort),
        moves_(moves) {}

  // Long loops come first, since every later trial is the cheaper for them.
  absl::Status run() {
    LOCKSTEP_TRY(try_change(0, {}, 0).status());
    if (course_.size() != moves_.size() + 1) return absl::OkStatus();
    for (const std::size_t least : {32, 8, 2}) {
      LOCKSTEP_TRY(sweep([&](std::size_t at) { return cut_loop(at, least); }));
    }
    for (std::uint64_t before = UINT64_MAX; steps_in(moves_) < before && spent_ < effort_;) {
      before = steps_in(moves_);
      LOCKSTEP_TRY(sweep([this](std::size_t at) { return cut_move(at); }));
    }
    return absl::OkStatus();
  }

 private:
  // Offers each position to `cut`, again and again while it succeeds there.
  absl::Status sweep(const std::function<absl::StatusOr<bool>(std::size_t)>& cut) {
    for (std::size_t at = 0; at < moves_.size() && spent_ < effort_;) {
      LOCKSTEP_ASSIGN(const bool was_cut, cut(at));
      if (!was_cut) ++at;
    }
    player_.drop(std::exchange(save_, {}));
    return absl::OkStatus();
  }

  absl::StatusOr<bool> cut_loop(std::size_t at, std::size_t least) {
    for (std::size_t end = moves_.size() - 1; end >= at + least; --end) {
      if (course_[end].place == course_[at].place &&
          course_[end].progress == course_[at].progress) {
        return try_change(at, {}, end);
      }
    }
    return false;
  }

  absl::StatusOr<bool> cut_move(std::size_t at) {
    for (const std::size_t count : {2, 1}) {
      if (at + count >= moves_.size()) continue;
      LOCKSTEP_ASSIGN(const bool was_cut, try_change(at, {}, at + count));
      if (was_cut) return true;
    }
    const Move move = moves_[at];
    if (move.hold == 1) return false;
    return try_change(at, Move{move.command, move.hold - (move.hold + 2) / 3}, at + 1);
  }

  absl::Status go_before(std::size_t at) {
    const bool restores = player_.can_restore(save_);
    LOCKSTEP_TRY(restores ? player_.restore(save_) : player_.go_to_entry());
    if (restores && saved_at_ == at) return absl::OkStatus();
    for (std::size_t next = restores ? saved_at_ : 0; next < at; ++next) {
      LOCKSTEP_TRY(player_.play(moves_[next]).status());
      spent_ += moves_[next].hold;
    }
    player_.drop(save_);
    LOCKSTEP_ASSIGN(save_, player_.mark());
    saved_at_ = at;
    return absl::OkStatus();
  }

  // Plays the way with the moves from `begin` to `end` replaced, and keeps it if it gets there.
  absl::StatusOr<bool> try_change(std::size_t begin, std::optional<Move> instead, std::size_t end) {
    LOCKSTEP_TRY(control_.check());
    LOCKSTEP_TRY(go_before(begin));
    Moves played;
    std::vector<Reading> course;
    LOCKSTEP_ASSIGN(course.emplace_back(), guide_.read(player_, player_.inspect().marks));
    std::size_t off_course = 0;
    for (std::size_t next = end - (instead ? 1 : 0); next < moves_.size(); ++next) {
      Move move = next < end ? *instead : moves_[next];
      LOCKSTEP_ASSIGN(move.hold, player_.play(move));
      spent_ += move.hold + 1;
      if (move.hold == 0) continue;
      played.push_back(move);
      const Space::Inspection seen = player_.inspect();
      LOCKSTEP_ASSIGN(course.emplace_back(), guide_.read(player_, seen.marks));
      if (shows(seen, mark_)) {
        moves_.resize(begin);
        moves_.insert(moves_.end(), played.begin(), played.end());
        course_.resize(begin);
        course_.insert(course_.end(), course.begin(), course.end());
        return true;
      }
      const bool is_behind = !course_.empty() && course.back().score < course_[next + 1].score;
      off_course = is_behind ? off_course + 1 : 0;
      if (seen.status != GameStatus::running || off_course > kMostMovesOffCourse) break;
    }
    return false;
  }

  Player& player_;
  const Guide& guide_;
  const RunControl& control_;
  std::uint32_t mark_;
  std::uint64_t effort_;
  Moves& moves_;
  std::vector<Reading> course_;  // Before each move, and at the end.
  std::uint64_t spent_ = 0;
  Mark save_;
  std::size_t saved_at_ = 0;
};

}  // namespace

absl::Status shorten(Player& player, const Guide& guide, const RunControl& control,
                     std::uint32_t mark, std::uint64_t effort, Moves& moves) {
  return Shortener(player, guide, control, mark, effort, moves).run();
}

absl::StatusOr<bool> leads_to(Player& player, std::uint32_t mark, const Moves& moves) {
  LOCKSTEP_TRY(player.go_to_entry());
  for (const Move& move : moves) {
    LOCKSTEP_ASSIGN(const std::uint32_t steps, player.play(move));
    if (steps != move.hold) return false;
  }
  return shows(player.inspect(), mark);
}

}  // namespace lockstep::seek
