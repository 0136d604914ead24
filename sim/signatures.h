#pragma once

#include <concepts>
#include <string>
#include <type_traits>

#include "sim/game.h"

// A game's optional methods are found by trying to call them, so one with a slightly wrong
// signature would be passed over. This makes it a compile error. Not for direct use.
namespace lockstep::detail {

template <class... Parameters>
struct ParameterList {
  template <class T>
  static constexpr bool kCopies = (std::is_same_v<Parameters, T> || ...);
  template <class T>
  static constexpr bool kOmits =
      sizeof...(Parameters) > 0 &&
      !(std::is_same_v<std::remove_cvref_t<std::remove_pointer_t<Parameters>>, T> || ...);
};
template <class Result, class... Parameters>
ParameterList<Parameters...> parameters_of(Result (*)(Parameters...));
template <class Result, class Class, class... Parameters>
ParameterList<Parameters...> parameters_of(Result (Class::*)(Parameters...));
template <class Result, class Class, class... Parameters>
ParameterList<Parameters...> parameters_of(Result (Class::*)(Parameters...) const);

struct OptionalNames {
  int load, describe, status, accepts, legal_commands, advance_ai, resolve_combat, emit_events,
      busy, reached, broken, coarse_key, coarse_actions, sample_actions, list_scenarios, legal;
};
// A name is ambiguous here if the game has it too, be it private, overloaded or a template.
template <class Game>
struct WithOptionalNames : Game, OptionalNames {};
template <class Game>
using NameProbe = std::conditional_t<std::is_final_v<Game>, OptionalNames, WithOptionalNames<Game>>;

#define LOCKSTEP_LACKS(name)                                                  \
  ((                                                                          \
       requires { &NameProbe<Game>::name; } && !requires { &Game::name; }) || \
   requires { requires std::is_object_v<decltype(Game::name)>; })
#define LOCKSTEP_COPIES(name, Type) \
  requires { requires decltype(parameters_of(&Game::name))::template kCopies<Type>; }
// A function of that name whose parameters have nothing to do with the state is the game's own.
#define LOCKSTEP_OPTIONAL(name, arguments, signature)                                          \
  static_assert(                                                                               \
      requires(const Game game, State state, const State view, const Action action,            \
               ActionList list, Events events, Marks marks) { game.name arguments; } ||        \
          LOCKSTEP_LACKS(name) ||                                                              \
          requires { requires decltype(parameters_of(&Game::name))::template kOmits<State>; }, \
      "a game's " #name " must be public, and const or static: " signature)

template <class Game, class State = typename Game::State>
consteval bool check_signatures() {
  LOCKSTEP_OPTIONAL(status, (view), "GameStatus status(const State&) const");
  LOCKSTEP_OPTIONAL(accepts, (view, action), "bool accepts(const State&, const Action&) const");
  LOCKSTEP_OPTIONAL(legal_commands, (view), "std::uint64_t legal_commands(const State&) const");
  LOCKSTEP_OPTIONAL(advance_ai, (state, events), "void advance_ai(State&, Events&) const");
  LOCKSTEP_OPTIONAL(resolve_combat, (state, events), "void resolve_combat(State&, Events&) const");
  LOCKSTEP_OPTIONAL(emit_events, (state, events), "void emit_events(State&, Events&) const");
  LOCKSTEP_OPTIONAL(busy, (view), "bool busy(const State&) const");
  LOCKSTEP_OPTIONAL(reached, (view, marks), "void reached(const State&, Marks&) const");
  LOCKSTEP_OPTIONAL(broken, (view, marks), "void broken(const State&, Marks&) const");
  LOCKSTEP_OPTIONAL(coarse_key, (view, 0), "std::uint64_t coarse_key(const State&, int) const");
  LOCKSTEP_OPTIONAL(coarse_actions, (view, 0, list),
                    "void coarse_actions(const State&, int, ActionList&) const");
  LOCKSTEP_OPTIONAL(legal, (state, list), "void legal(const State&, ActionList&) const");
  LOCKSTEP_OPTIONAL(sample_actions, (view, std::uint64_t{}, list),
                    "void sample_actions(const State&, std::uint64_t seed, ActionList&) const");
  static_assert(
      !SamplesActions<Game> || requires(const Game game, const State view, const Action action) {
        game.accepts(view, action);
      }, "a game with sample_actions needs bool accepts(const State&, const Action&) const");
  static_assert(
      requires(Scenario scenario, std::string error) { Game::list_scenarios(scenario, error); } ||
          LOCKSTEP_LACKS(list_scenarios) ||
          requires {
            requires decltype(parameters_of(&Game::list_scenarios))::template kOmits<Scenario>;
          },
      "a game's list_scenarios must be public: static std::vector<std::string> "
      "list_scenarios(const Scenario&, std::string& error)");
  static_assert(!LOCKSTEP_COPIES(sample_actions, ActionList),
                "a game's sample_actions must take ActionList&: additions to a copy are lost");
  static_assert(
      requires(const Game game) { game.describe(); } || LOCKSTEP_LACKS(describe),
      "a game's describe must be public, and const or static: std::string describe() const");
  static_assert(
      requires(Scenario scenario, std::string error) { Game::load(scenario, error); } ||
          LOCKSTEP_LACKS(load),
      "a game's load must be public: static std::optional<Game> load(const Scenario&, "
      "std::string& error)");
  static_assert(!(LOCKSTEP_COPIES(apply_action, State) || LOCKSTEP_COPIES(advance_ai, State) ||
                  LOCKSTEP_COPIES(resolve_combat, State) || LOCKSTEP_COPIES(emit_events, State)),
                "a game's apply_action and phases must take State&: changes to a copy are lost");
  static_assert(
      !(LOCKSTEP_COPIES(legal, ActionList) || LOCKSTEP_COPIES(coarse_actions, ActionList)),
      "a game's legal and coarse_actions must take ActionList&: additions to a copy are lost");
  return true;
}

#undef LOCKSTEP_OPTIONAL
#undef LOCKSTEP_COPIES
#undef LOCKSTEP_LACKS

}  // namespace lockstep::detail
