#pragma once

#include <algorithm>

#include "games/kgr/state.h"

// Where an enemy wishes to go: "The chase" in docs/kgr-rules.md.
namespace lockstep::kgr {

inline Moves enemy_moves(const Level& level, const Grid& cells, int i, int j) {
  if (cells.at(i, j) == Cell::used_hole) return Moves().set(Direction::left).set(Direction::right);
  Moves moves = cells.moves(i, j);
  if (level.traditional()) return moves;
  if (cells.at(i - 1, j) == Cell::hole) moves.set(Direction::left, false);
  if (cells.at(i + 1, j) == Cell::hole) moves.set(Direction::right, false);
  return moves;
}

class KGoldrunnerChase {
 public:
  KGoldrunnerChase(const Level& level, const Grid& cells, Place enemy)
      : level_(level), cells_(cells), enemy_(enemy) {}

  [[nodiscard]] Direction toward(Place hero, bool sideways) const {
    using enum Direction;
    if (sideways) {
      return hero.i == enemy_.i ? stand : find_way(hero.i < enemy_.i ? left : right, up, down);
    }
    return hero.j == enemy_.j ? stand : find_way(hero.j < enemy_.j ? up : down, left, right);
  }

 private:
  struct Look {
    Direction way;
    Place at;
    bool goes_on = true;
  };

  // `first` and `second` are at a right angle to `wanted`.
  [[nodiscard]] Direction find_way(Direction wanted, Direction first, Direction second) const {
    const auto leads_on = [wanted](Moves moves) {
      return moves.has(wanted) && (step_i(wanted) == 0 || moves.has(Direction::stand));
    };
    if (leads_on(moves_at(enemy_))) return wanted;
    std::array<Look, 2> looks = {{{first, enemy_}, {second, enemy_}}};
    while (looks[0].goes_on || looks[1].goes_on) {
      for (Look& look : looks) {
        if (!look.goes_on) continue;
        const Moves moves = moves_at(look.at);
        if (leads_on(moves)) return look.way;
        look.goes_on =
            moves.has(look.way) && (wanted != Direction::up || moves.has(Direction::stand));
        look.at = {look.at.i + step_i(look.way), look.at.j + step_j(look.way)};
      }
    }
    return Direction::stand;
  }

  [[nodiscard]] Moves moves_at(Place place) const {
    return enemy_moves(level_, cells_, place.i, place.j);
  }

  const Level& level_;
  const Grid& cells_;
  Place enemy_;
};

class TraditionalChase {
 public:
  TraditionalChase(const State& state, Place enemy)
      : state_(state), cells_(state.cells), i_(enemy.i), j_(enemy.j) {}

  [[nodiscard]] Direction toward(Place hero) const {
    Direction way = Direction::stand;
    if (hero.j == j_) way = along_the_row(hero.i);
    if (hero.j > j_) way = way_down(hero.j - j_);
    if (way == Direction::stand) way = way_up(j_ - hero.j);
    return way == Direction::stand ? way_down(kShortest) : way;
  }

 private:
  /// In place of a number of rows down to the hero.
  static constexpr int kShortest = -1;

  /// The best column on one side. A worth of 0 is no way at all.
  struct Way {
    int i = 0;
    int worth = 0;
  };

  [[nodiscard]] bool has_footing(int i, int j) const {
    const Cell below = cells_.at(i, j + 1);
    return gives_a_hold(cells_.at(i, j)) || (below != Cell::free && below != Cell::false_brick) ||
           occupant(state_, i, j + 1) != nullptr;
  }

  [[nodiscard]] bool can_step(int i, int j, int side) const {
    return !is_solid(cells_.at(i + side, j)) && has_footing(i, j) && has_footing(i + side, j);
  }

  [[nodiscard]] bool is_exit(int i, int j) const { return can_step(i, j, -1) || can_step(i, j, 1); }

  [[nodiscard]] Direction heading_for(int i, Direction if_here) const {
    return i == i_ ? if_here : i < i_ ? Direction::left : Direction::right;
  }

  [[nodiscard]] Direction along_the_row(int hero_i) const {
    const int side = hero_i < i_ ? -1 : 1;
    int i = i_;
    for (; i != hero_i; i += side) {
      if (!has_footing(i, j_)) return Direction::stand;
      if (is_solid(cells_.at(i + side, j_))) break;
    }
    return heading_for(i, Direction::stand);
  }

  [[nodiscard]] Direction choose(Way left, Way right, bool right_is_better, int rows,
                                 Direction if_here) const {
    if (left.worth == 0 && right.worth == 0) return Direction::stand;
    const bool right_is_nearer =
        left.worth == rows && right.worth == rows && right.i - i_ < i_ - left.i;
    return heading_for(right_is_better || right_is_nearer ? right.i : left.i, if_here);
  }

  [[nodiscard]] int worth_up(int i, int rows) const {
    int rungs = 0;
    while (rungs < std::max(rows, 1) && cells_.at(i, j_ - rungs) == Cell::ladder) ++rungs;
    return rungs;
  }

  [[nodiscard]] Direction way_up(int rows) const {
    const auto best_on = [&](int side, Way best) {
      for (int i = i_; can_step(i, j_, side); i += side) {
        const int worth = worth_up(i + side, rows);
        if (worth > best.worth) best = {i + side, worth};
      }
      return best;
    };
    const Way left = best_on(-1, {i_, worth_up(i_, rows)});
    const Way right = best_on(1, {});
    return choose(left, right, right.worth > left.worth, rows, Direction::up);
  }

  [[nodiscard]] int worth_down(int i, int rows) const {
    int exit = 0;
    int depth = cells_.at(i, j_) == Cell::hole ? 0 : -1;  // Of the last cell that was passed.
    for (;; ++depth) {
      const Cell next = cells_.at(i, j_ + depth + 1);
      if (is_solid(next) || next == Cell::hole) break;
      if (rows == kShortest || !gives_a_hold(next)) continue;
      if (depth > rows) return exit;
      if (next == Cell::ladder && is_exit(i, j_ + depth)) exit = std::max(depth, 0);
      if (depth < rows && is_exit(i, j_ + depth + 1)) exit = depth + 1;
    }
    if (depth <= 0 || (depth == 1 && occupant(state_, i, j_ + 1) != nullptr)) return 0;
    return rows == kShortest || depth <= rows ? depth : exit;
  }

  [[nodiscard]] Direction way_down(int rows) const {
    const auto is_better = [rows](int worth, int best) {
      return worth > 0 && (best == 0 || (rows == kShortest ? worth < best : worth > best));
    };
    const auto best_on = [&](int side, Way best) {
      for (int i = i_;; i += side) {
        const int worth = worth_down(i + side, rows);
        if (is_better(worth, best.worth)) best = {i + side, worth};
        if (!can_step(i, j_, side)) return best;
      }
    };
    const Way here{i_, worth_down(i_, rows)};
    const Way left = has_footing(i_, j_) ? best_on(-1, here) : here;
    const Way right = best_on(1, {});
    return choose(left, right, is_better(right.worth, left.worth), rows, Direction::down);
  }

  const State& state_;
  const Grid& cells_;
  int i_;
  int j_;
};

inline Direction wish_of(const Level& level, const State& state, const Enemy& enemy) {
  const Place here{enemy.i, enemy.j};
  if (state.cells.at(here.i, here.j) == Cell::used_hole) return Direction::up;
  if (!state.cells.moves(here.i, here.j).has(Direction::stand) &&
      occupant(state, here.i, here.j + 1) == nullptr) {
    return Direction::down;
  }
  const Place hero{state.hero.x / kPointsPerCell, state.hero.y / kPointsPerCell};
  if (level.traditional()) return TraditionalChase(state, here).toward(hero);
  return KGoldrunnerChase(level, state.cells, here).toward(hero, enemy.sideways);
}

}  // namespace lockstep::kgr
