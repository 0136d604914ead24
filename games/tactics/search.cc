#include "games/tactics/search.h"

#include <algorithm>
#include <bit>
#include <cstddef>

namespace lockstep::tactics {
namespace {

// In the order of the description.
enum class Invariant : std::uint8_t {
  squad_on_posts,
  guards_on_floor,
  no_shared_tile,
  down_means_no_hit_points,
  locks_hold,
};

// A collision only merges two more states of a search that merges anyway.
class KeyMixer {
 public:
  template <class... Values>
  void add(Values... values) {
    ((key_ = std::rotl((key_ ^ static_cast<std::uint64_t>(values)) * kOdd, 29)), ...);
  }
  [[nodiscard]] std::uint64_t key() const { return key_; }

 private:
  static constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
  std::uint64_t key_ = kOdd;
};

}  // namespace

void mark_content(std::span<const Level> levels, const State& state, Marks& content) {
  const std::size_t map = std::min<std::size_t>(state.map, levels.size() - 1);
  std::size_t id = 0;
  for (const Level& earlier : levels.first(map)) {
    id += earlier.things.size();
    content.set(id++);
  }
  const Progress done = progress_of(state);
  for (const Thing& thing : levels[map].things) content.set(id++, (done & thing.progress()) != 0);
  content.set(id, state.outcome == Outcome::cleared || state.outcome == Outcome::won);
}

void mark_broken(const Level& level, const State& state, Marks& invariants) {
  const bool at_rest = state.order.ticks == 0 && state.outcome != Outcome::lost;
  for (const Soldier& soldier : state.squad) {
    invariants.set(Invariant::squad_on_posts, at_rest && !level.square(soldier.at).is_post());
  }
  for (const Guard& guard : state.guards) {
    const bool down = guard.mode == Mode::down;
    invariants.set(Invariant::guards_on_floor, !level.square(guard.at).guards_walk());
    invariants.set(Invariant::down_means_no_hit_points, down != (guard.hit_points == 0));
    for (const Soldier& soldier : state.squad) {
      invariants.set(Invariant::no_shared_tile, !down && soldier.at == guard.at);
    }
  }
  for (unsigned open = state.doors; open != 0; open &= open - 1) {
    const Mask key = level.door_keys[std::countr_zero(open)];
    invariants.set(Invariant::locks_hold, (key & ~state.items) != 0);
  }
}

std::uint64_t coarse_key_of(const State& state, int refinement) {
  KeyMixer mixer;
  mixer.add(state.map, state.outcome, progress_of(state), state.selected, state.facing, state.ammo);
  for (const Soldier& soldier : state.squad) mixer.add(soldier.at.x, soldier.at.y);
  if (refinement >= 1) {
    for (const Soldier& soldier : state.squad) mixer.add(soldier.hit_points);
    for (const Guard& guard : state.guards) mixer.add(guard.mode);
    mixer.add(state.projectiles.size());
  }
  if (refinement >= 2) {
    for (const Guard& guard : state.guards) {
      mixer.add(guard.at.x, guard.at.y, guard.facing, guard.hit_points);
    }
    mixer.add(state.rng);
  }
  return mixer.key();
}

}  // namespace lockstep::tactics
