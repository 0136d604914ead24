#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/check.h"
#include "sim/plugin_abi.h"

// What goes into a game's rules and what comes out. Nothing here allocates.
namespace lockstep {

using Tick = std::uint64_t;
using Action = lockstep_action;
using Event = lockstep_event;

enum class GameStatus : std::uint8_t {
  running = LOCKSTEP_RUNNING,
  won = LOCKSTEP_WON,
  lost = LOCKSTEP_LOST,
};

[[nodiscard]] constexpr std::string_view name_of(GameStatus status) {
  return status == GameStatus::running ? "running" : status == GameStatus::won ? "won" : "lost";
}

/// `command` is an index or an enum that follows the game's description.
template <class Id, class... Arguments>
[[nodiscard]] constexpr Action make_action(Id command, Arguments... arguments) {
  return {static_cast<std::uint32_t>(command), 1, {static_cast<std::int32_t>(arguments)...}};
}

/// Whether two actions are the same but for their holds.
[[nodiscard]] constexpr bool same_action(const Action& a, const Action& b) {
  bool same = a.command == b.command;
  for (std::size_t at = 0; at < LOCKSTEP_MAX_ARGUMENTS; ++at) same &= a.args[at] == b.args[at];
  return same;
}

/// One tick's input. With no actions, the world just moves on.
struct InputFrame {
  Tick tick = 0;
  std::span<const Action> actions;
};

/// Where a game lists its legal actions, up to its kMaxActions.
class ActionList {
 public:
  explicit ActionList(std::span<Action> room) : room_(room) {}

  /// The result may be given a longer `hold`.
  template <class Id, class... Arguments>
  Action& add(Id command, Arguments... arguments) {
    LOCKSTEP_CHECK(size_ < room_.size() && "more legal actions than the game's kMaxActions");
    static_assert(sizeof...(arguments) <= LOCKSTEP_MAX_ARGUMENTS, "too many arguments");
    // Member by member: copying a temporary that was just built stalls the processor's loads.
    Action& action = room_[size_++];
    action.command = static_cast<std::uint32_t>(command);
    action.hold = 1;
    for (std::int32_t& argument : action.args) argument = 0;
    [[maybe_unused]] std::int32_t* next = action.args;
    ((*next++ = static_cast<std::int32_t>(arguments)), ...);
    return action;
  }

  [[nodiscard]] std::span<const Action> actions() const { return room_.first(size_); }

 private:
  std::span<Action> room_;
  std::size_t size_ = 0;
};

/// Where a game's phases report what happened. Rules cannot read events back.
class Events {
 public:
  /// Discards them.
  Events() = default;
  explicit Events(const lockstep_event_sink* sink) : sink_(sink) {}

  /// `type` is an index or an enum that follows the game's description.
  template <class Id, class... Fields>
  void emit(Id type, Fields... fields) {
    if (sink_ == nullptr) return;
    const Event event{static_cast<std::uint32_t>(type), {static_cast<std::int32_t>(fields)...}};
    sink_->emit(sink_->context, &event);
  }

  /// False if they are discarded, so that work done only to report can be skipped.
  [[nodiscard]] bool wanted() const { return sink_ != nullptr; }

 private:
  const lockstep_event_sink* sink_ = nullptr;
};

/// Marks content as reached, or invariants as broken, by their index in the description.
class Marks {
 public:
  explicit Marks(std::uint64_t* words) : words_(words) {}

  template <class Id>
  void set(Id id, bool marked = true) {
    const auto index = static_cast<std::size_t>(id);
    if (marked) words_[index / 64] |= std::uint64_t{1} << (index % 64);
  }

 private:
  std::uint64_t* words_;
};

}  // namespace lockstep
