#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

#include "sim/frame.h"

namespace lockstep {

/// What a game is loaded from. The views last only while it loads.
struct Scenario {
  std::string_view name;                  ///< One of the game's, or a scenario file's path.
  std::optional<std::string_view> text;   ///< That file as UTF-8, if it is text.
  std::span<const std::uint8_t> media;    ///< The original, if the description asks for a file.
  std::span<const std::uint8_t> bytes{};  ///< The scenario file exactly as it is stored.
  std::span<const lockstep_media_file> files{};  ///< The original, if it is a folder; by path.
  const lockstep_json_reader* json = nullptr;    ///< For JsonView.

  /// The exact content of one of `files`.
  [[nodiscard]] std::optional<std::string_view> file(std::string_view path) const {
    for (const lockstep_media_file& one : files) {
      if (one.path != path) continue;
      return std::string_view(reinterpret_cast<const char*>(one.bytes), one.size);
    }
    return std::nullopt;
  }
};

namespace detail {
template <class Game>
concept ListsActions = requires(const Game game, typename Game::State state, ActionList actions) {
  game.legal(state, actions);
};
template <class Game>
concept SamplesActions =
    requires(const Game game, const typename Game::State state, ActionList actions) {
      game.sample_actions(state, std::uint64_t{}, actions);
    };
}  // namespace detail

/// A game is a class that holds one scenario's immutable data. Its methods are const or static,
/// and depend on nothing but that data and their arguments. It must have:
///
///     struct State                      plain fields: see canonical/struct_field.h
///     kDescription                      JSON text: see docs/models.md
///     State reset(std::uint64_t seed)
///     void legal(const State&, ActionList&)               in a stable order; only while running
///     void apply_action(State&, const Action&, Events&)   only ever given an accepted action
///
/// It may have:
///
///     static std::optional<Game> load(const Scenario&, std::string& error)
///     static std::vector<std::string> list_scenarios(const Scenario&, std::string& error)
///                                       more names, out of the media; it fails by setting `error`
///     void sample_actions(const State&, std::uint64_t seed, ActionList&)
///                                       some of too many actions; needs `accepts` but not `legal`
///     std::string describe()            JSON whose keys replace kDescription's for this scenario
///     GameStatus status(const State&)
///     bool accepts(const State&, const Action&)           quicker than searching the legal list
///     std::uint64_t legal_commands(const State&)          likewise: a bit for each legal command
///     void advance_ai(State&, Events&)                    the later phases of a tick, in order
///     void resolve_combat(State&, Events&)
///     void emit_events(State&, Events&)
///     bool busy(const State&)                             the command goes on for another tick
///     void reached(const State&, Marks&)                  content
///     void broken(const State&, Marks&)                   invariants
///     std::uint64_t coarse_key(const State&, int refinement)
///     void coarse_actions(const State&, int refinement, ActionList&)
///     kMaxActions, kMaxEvents           for one state and for one tick; 256 and 32 by default
///     kListsOnlyAccepted                if true, a search asks `accepts` only about a sample
///
/// A method with one of these names and another signature is a compile error.
template <class Game>
concept GameRules =
    std::is_trivially_copyable_v<typename Game::State> &&
    requires(const Game game, typename Game::State state, Action action, Events events) {
      { game.reset(std::uint64_t{}) } -> std::same_as<typename Game::State>;
      game.apply_action(state, action, events);
    } && (detail::ListsActions<Game> || detail::SamplesActions<Game>);

template <class Game>
inline constexpr std::size_t kMaxActions = [] {
  if constexpr (requires { Game::kMaxActions; }) return std::size_t{Game::kMaxActions};
  return std::size_t{256};
}();

template <class Game>
inline constexpr std::size_t kMaxEvents = [] {
  if constexpr (requires { Game::kMaxEvents; }) return std::size_t{Game::kMaxEvents};
  return std::size_t{32};
}();

}  // namespace lockstep
