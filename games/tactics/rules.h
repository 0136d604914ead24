#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "games/tactics/description.h"
#include "games/tactics/level.h"
#include "games/tactics/map_file.h"
#include "games/tactics/packing.h"
#include "games/tactics/search.h"
#include "games/tactics/tick.h"
#include "sim/game.h"

namespace lockstep::tactics {

/// The game of docs/tactics.md: its commands, and the phases of a tick.
class Tactics {
 public:
  using State = tactics::State;
  enum class Command : std::uint8_t { move, turn, wait, fire, use, select };

  static constexpr std::string_view kDescription = kGameDescription;
  static constexpr std::size_t kMaxActions = kMaxPosts + kFacings + kMaxSoldiers;
  static constexpr std::size_t kMaxEvents = 64;

  /// One map, or those of a campaign in order.
  explicit Tactics(std::vector<Level> levels) : levels_(std::move(levels)) {}

  static std::optional<Tactics> load(const Scenario& scenario, std::string& error) {
    std::vector<Level> levels = load_levels(scenario, error);
    if (levels.empty()) return std::nullopt;
    return Tactics(std::move(levels));
  }

  [[nodiscard]] std::string describe() const { return describe_levels(levels_); }

  [[nodiscard]] State reset(std::uint64_t seed) const {
    State before{};
    before.rng = seed % kGeneratorModulus;
    return start_map(0, before);
  }

  [[nodiscard]] static GameStatus status(const State& state) {
    if (state.outcome < Outcome::won) return GameStatus::running;
    return state.outcome == Outcome::won ? GameStatus::won : GameStatus::lost;
  }

  [[nodiscard]] static bool busy(const State& state) { return state.order.ticks != 0; }

  void legal(const State& state, ActionList& actions) const {
    if (busy(state)) return;
    if (state.outcome == Outcome::cleared) {
      actions.add(Command::wait);
      return;
    }
    for (const Move& move : level_of(state).moves_from(active_tile(state))) {
      if ((move.doors & ~state.doors) == 0) actions.add(Command::move, move.to.x, move.to.y);
    }
    for (unsigned way = 0; way < kFacings; ++way) {
      if (static_cast<Direction>(way) != state.facing) actions.add(Command::turn, way);
    }
    actions.add(Command::wait);
    if (state.ammo > 0 && !state.projectiles.full()) actions.add(Command::fire);
    if (usable_doors(state) != 0) actions.add(Command::use);
    for (std::size_t number = 0; number < state.squad.size(); ++number) {
      if (number != state.selected) actions.add(Command::select, number);
    }
  }

  void apply_action(State& state, const Action& action, Events& events) const {
    if (state.outcome == Outcome::cleared) {
      state = start_map(state.map + 1U, state);
      state.order = {active_tile(state), 1};
      events.emit(Happened::map_start, state.map);
      return;
    }
    const auto command = static_cast<Command>(action.command);
    World world(level_of(state), state, events);
    if (command == Command::turn) state.facing = static_cast<Direction>(action.args[0]);
    if (command == Command::fire) world.fire();
    if (command == Command::use) world.flip_doors(usable_doors(state));
    if (command == Command::select) state.selected = static_cast<std::uint8_t>(action.args[0]);
    state.order = command == Command::move
                      ? march(state, grid::tile_at(action.args[0], action.args[1]))
                      : stand(state);
  }

  /// A frame with no action, between commands, starts a `wait`; a cleared map stands still.
  void advance_ai(State& state, Events& events) const {
    if (state.order.ticks % kTicksPerBeat != 0 || state.outcome == Outcome::cleared) return;
    if (!busy(state)) state.order = stand(state);
    World(level_of(state), state, events).begin_beat();
  }

  void resolve_combat(State& state, Events& events) const {
    if (state.projectiles.empty() || state.outcome == Outcome::cleared) return;
    World(level_of(state), state, events).fly_projectiles();
  }

  [[gnu::always_inline]] void emit_events(State& state, Events& events) const {
    if (state.outcome == Outcome::cleared) return;
    bool fallen = false;
    for (const Soldier& soldier : state.squad) fallen |= soldier.hit_points == 0;
    if (fallen || --state.order.ticks == 0) end_command(state, fallen, events);
  }

  void reached(const State& state, Marks& content) const { mark_content(levels_, state, content); }

  void broken(const State& state, Marks& invariants) const {
    mark_broken(level_of(state), state, invariants);
  }

  [[nodiscard]] static std::uint64_t coarse_key(const State& state, int refinement) {
    return coarse_key_of(state, refinement);
  }

 private:
  // A saved state may name a map that this scenario lacks.
  [[nodiscard]] const Level& level(std::size_t map) const {
    return levels_[std::min(map, last_map_)];
  }
  [[nodiscard]] const Level& level_of(const State& state) const { return level(state.map); }

  static Tile active_tile(const State& state) { return state.squad[state.selected].at; }

  [[nodiscard]] State start_map(std::size_t map, const State& before) const {
    const Level& next = level(map);
    State state{};
    state.map = static_cast<std::uint8_t>(map);
    state.squad = next.squad;
    for (std::size_t number = 0; number < std::min(before.squad.size(), next.squad.size());
         ++number) {
      state.squad[number].hit_points = before.squad[number].hit_points;
    }
    for (std::size_t number = 0; number < next.guard_count; ++number) {
      state.guards.push_back(next.guards[number].start);
    }
    state.facing = next.facing;
    state.ammo = std::max(before.ammo, next.ammo);
    state.doors = next.open_doors;
    state.rng = before.rng;
    state.beats = before.beats;
    return state;
  }

  // The doors that `use` would open or shut.
  [[nodiscard]] Mask usable_doors(const State& state) const {
    const Level& here = level_of(state);
    const Square& faced = here.square(neighbour(active_tile(state), state.facing));
    if ((faced.door & ~state.doors & ~here.remote_doors) == 0) return faced.switched_doors;
    return (here.door_keys[std::countr_zero(faced.door)] & ~state.items) == 0 ? faced.door : 0;
  }

  static Order stand(const State& state) { return {active_tile(state), kTicksPerBeat}; }

  [[nodiscard]] Order march(const State& state, Tile to) const {
    const std::span<const Move> moves = level_of(state).moves_from(active_tile(state));
    const auto move =
        std::find_if(moves.begin(), moves.end(), [&](const Move& m) { return m.to == to; });
    return {to, static_cast<std::uint8_t>(move->steps * kTicksPerBeat)};
  }

  void end_command(State& state, bool fallen, Events& events) const {
    state.order = {};
    if (fallen) {
      state.outcome = Outcome::lost;
      events.emit(Happened::squad_lost, state.map);
    } else if (World(level_of(state), state, events).check_objectives()) {
      state.outcome = state.map < last_map_ ? Outcome::cleared : Outcome::won;
      events.emit(Happened::map_cleared, state.map);
    }
  }

  std::vector<Level> levels_;
  std::size_t last_map_ = levels_.size() - 1;
};

}  // namespace lockstep::tactics
