#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include "sim/frame.h"
#include "sim/game.h"
#include "sim/signatures.h"

namespace lockstep {

/// The events of one tick, in the order in which they happened.
template <std::size_t Capacity>
class EventList {
 public:
  // Leaves the storage uninitialised: clearing it would cost more than a small game's whole step.
  EventList() {}  // NOLINT(modernize-use-equals-default)

  void push_back(const Event& event) {
    LOCKSTEP_CHECK(size_ < Capacity && "more events in one tick than the game's kMaxEvents");
    events_[size_++] = event;
  }
  void clear() { size_ = 0; }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] const Event& operator[](std::size_t index) const { return events_[index]; }
  [[nodiscard]] const Event* begin() const { return events_.data(); }
  [[nodiscard]] const Event* end() const { return events_.data() + size_; }

 private:
  std::size_t size_ = 0;
  std::array<Event, Capacity> events_;
};

template <class State, std::size_t EventCapacity = 32>
struct StepResult {
  State state;
  Tick tick;      ///< The tick of the next frame.
  bool accepted;  ///< If false, nothing happened: the game is over, or an action is not legal.
  EventList<EventCapacity> events;
};

/// Runs a game's rules. It holds no state of its own, never allocates, and may be shared by
/// threads.
template <GameRules Game>
class Simulation {
  static_assert(detail::check_signatures<Game>());

 public:
  using State = typename Game::State;
  using Result = StepResult<State, kMaxEvents<Game>>;

  /// Past this, a command that is still busy is taken for an endless loop in the rules.
  static constexpr Tick kMaxCommandTicks = Tick{1} << 24;

  Simulation() = default;
  explicit Simulation(Game game) : game_(std::move(game)) {}

  [[nodiscard]] const Game& game() const { return game_; }
  [[nodiscard]] State reset(std::uint64_t seed = 0) const { return game_.reset(seed); }

  /// One tick: applies the actions in order, advances AI, resolves combat and emits events.
  /// An action's `hold` plays no part here: see execute.
  [[nodiscard, gnu::always_inline]] Result step(const State& state, const InputFrame& frame) const {
    Result result{state, frame.tick, status(state) == GameStatus::running, {}};
    const lockstep_event_sink sink{
        &result.events, [](void* list, const Event* event) {
          static_cast<decltype(Result::events)*>(list)->push_back(*event);
        }};
    Events events(&sink);
    // A small state is worked on apart from the result, so that it can stay in registers.
    std::conditional_t<sizeof(State) <= 64, State, State&> next = result.state;
    for (const Action& action : frame.actions) {
      result.accepted = result.accepted && accepts(next, action);
      if (result.accepted) game_.apply_action(next, action, events);
    }
    if (result.accepted) [[likely]] {
      finish_tick(next, events);
      if (&next != &result.state) result.state = next;
      ++result.tick;
    } else {
      result.state = state;
      result.events.clear();
    }
    return result;
  }

  /// One whole command, in place: a tick with the action, then ticks without while the game is
  /// busy; all that `hold` times, or until it stops being legal. Returns the ticks that it took,
  /// or 0 with the state unchanged if it is refused.
  Tick execute(State& state, const Action& action, Events events = {}) const {
    Tick ticks = 0;
    for (std::uint32_t held = 0; held < action.hold && accepts(state, action); ++held) {
      ticks += execute_accepted(state, action, events);
    }
    return ticks;
  }

  /// One press of an action that is known to be legal.
  [[gnu::always_inline]] Tick execute_accepted(State& state, const Action& action,
                                               Events& events) const {
    game_.apply_action(state, action, events);
    Tick ticks = 0;
    do {
      finish_tick(state, events);
      LOCKSTEP_CHECK(++ticks < kMaxCommandTicks && "a command never stops being busy");
    } while (busy(state));
    return ticks;
  }

  [[nodiscard]] GameStatus status([[maybe_unused]] const State& state) const {
    if constexpr (requires { game_.status(state); }) return game_.status(state);
    return GameStatus::running;
  }

  /// Whether the command in progress needs another tick.
  [[nodiscard]] bool busy([[maybe_unused]] const State& state) const {
    if constexpr (requires { game_.busy(state); }) {
      return game_.busy(state) && status(state) == GameStatus::running;
    }
    return false;
  }

  [[nodiscard]] bool accepts(const State& state, const Action& action) const {
    if (status(state) != GameStatus::running) return false;
    if constexpr (requires { game_.accepts(state, action); }) {
      return game_.accepts(state, action);
    } else {
      std::array<Action, kMaxActions<Game>> room;
      for (const Action& listed : legal(state, room)) {
        if (same_action(listed, action)) return true;
      }
      return false;
    }
  }

  /// The legal actions, in the game's order, written into room for kMaxActions<Game>. A game that
  /// only samples them gives its sample for seed 0.
  [[nodiscard]] std::span<const Action> legal(const State& state, std::span<Action> room) const {
    ActionList list(room);
    if (status(state) != GameStatus::running) return list.actions();
    if constexpr (detail::ListsActions<Game>) {
      game_.legal(state, list);
    } else {
      game_.sample_actions(state, 0, list);
    }
    return list.actions();
  }

 private:
  [[gnu::always_inline]] void finish_tick([[maybe_unused]] State& state,
                                          [[maybe_unused]] Events& events) const {
    if constexpr (requires { game_.advance_ai(state, events); }) game_.advance_ai(state, events);
    if constexpr (requires { game_.resolve_combat(state, events); }) {
      game_.resolve_combat(state, events);
    }
    if constexpr (requires { game_.emit_events(state, events); }) game_.emit_events(state, events);
  }

  Game game_;
};

}  // namespace lockstep
