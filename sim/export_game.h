#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>
#include <string>
#include <string_view>

#include "base/json_writer.h"
#include "canonical/state.h"
#include "sim/plugin_abi.h"
#include "sim/simulation.h"

namespace lockstep {
namespace detail {

template <GameRules Game>
class Exporter {
 public:
  static lockstep_game table(const char* description) {
    lockstep_game game{};
    game.abi_version = LOCKSTEP_ABI_VERSION;
    game.struct_size = sizeof game;
    game.description = description;
    game.state_size = sizeof(State);
    game.packed_size = kPackedSize<State>;
    game.key_size = kKeySize<State>;
    game.max_actions = kMaxActions<Game>;
    game.max_values_size = kMaxJsonSize<State>;
    game.values_are_canonical = 1;
    game.load = load;
    game.unload = [](void* model) { delete static_cast<Sim*>(model); };
    game.reset = [](const void* model, std::uint64_t seed, void* state) {
      ::new (state) State(sim(model).reset(seed));  // In place, since a state may be large.
    };
    game.legal = [](const void* model, const void* state, std::int32_t refinement, Action* room) {
      return actions(sim(model), view(state), refinement, room).size();
    };
    game.execute = execute;
    game.write_values = write_values;
    game.pack = [](const void*, const void* state, std::uint8_t* out) { pack(view(state), out); };
    game.unpack = [](const void*, const std::uint8_t* packed, void* state) -> std::int32_t {
      return unpack({packed, kPackedSize<State>}, *static_cast<State*>(state));
    };
    game.expand = expand;
    add_optional_calls(game);
    add_calls_for_large_games(game);
    return game;
  }

  // The game's own description, with the roles that its State declares.
  static std::string description() {
    const FieldRoles roles = field_roles<State>();
    JsonWriter json;
    json.begin_object().field("hidden", roles.hidden).field("unkeyed", roles.unkeyed);
    std::string text(Game::kDescription);
    const std::size_t brace = text.find('{');
    return brace == std::string::npos ? text : text.replace(brace, 1, json.take() + ",");
  }

 private:
  using State = typename Game::State;
  using Sim = Simulation<Game>;
  static_assert(alignof(State) <= alignof(std::max_align_t), "a state cannot be over-aligned");

  static const Sim& sim(const void* model) { return *static_cast<const Sim*>(model); }
  static const State& view(const void* state) { return *static_cast<const State*>(state); }

  static void add_optional_calls(lockstep_game& game) {
    if constexpr (requires(const Game g) { g.describe(); }) {
      game.describe = [](const void* model, const lockstep_text_sink* out) {
        const std::string text(sim(model).game().describe());
        out->write(out->context, text.data(), text.size());
      };
    }
    if constexpr (requires(const Game g, State s) { g.status(s); }) {
      game.status = [](const void* model, const void* state) {
        return static_cast<std::int32_t>(sim(model).status(view(state)));
      };
    }
    if constexpr (requires(const Game g, State s, Marks m) { g.reached(s, m); }) {
      game.reached = [](const void* model, const void* state, std::uint64_t* bits) {
        Marks marks(bits);
        sim(model).game().reached(view(state), marks);
      };
    }
    if constexpr (requires(const Game g, State s, Marks m) { g.broken(s, m); }) {
      game.broken = [](const void* model, const void* state, std::uint64_t* bits) {
        Marks marks(bits);
        sim(model).game().broken(view(state), marks);
      };
    }
    if constexpr (requires(const Game g, State s) { g.coarse_key(s, 0); }) {
      game.coarse_key = [](const void* model, const void* state, std::int32_t refinement) {
        return std::uint64_t{sim(model).game().coarse_key(view(state), refinement)};
      };
    }
    if constexpr (requires(const Game g, State s) { g.legal_commands(s); }) {
      game.legal_commands = [](const void* model, const void* state) {
        return std::uint64_t{sim(model).game().legal_commands(view(state))};
      };
    }
  }

  static void add_calls_for_large_games(lockstep_game& game) {
    if constexpr (requires(Scenario from, std::string why) { Game::list_scenarios(from, why); }) {
      game.list_scenarios = [](const lockstep_scenario* source, const lockstep_text_sink* names,
                               const lockstep_text_sink* error) -> std::int32_t {
        std::string reason;
        for (const std::string_view name : Game::list_scenarios(scenario_of(*source), reason)) {
          names->write(names->context, name.data(), name.size());
          names->write(names->context, "\n", 1);
        }
        error->write(error->context, reason.data(), reason.size());
        return reason.empty();
      };
    }
    if constexpr (SamplesActions<Game>) {
      game.sample_actions = [](const void* model, const void* state, std::uint64_t seed,
                               Action* room) {
        ActionList list({room, kMaxActions<Game>});
        sim(model).game().sample_actions(view(state), seed, list);
        return list.actions().size();
      };
    }
    if constexpr (kHasSpareCapacity<State>) {
      game.pack_used = [](const void*, const void* state, std::uint8_t* key, std::uint8_t* rest) {
        PackCursor to{key, rest};
        detail::pack_used(view(state), to);
        return lockstep_used_size{static_cast<std::size_t>(to.keyed - key),
                                  static_cast<std::size_t>(to.unkeyed - rest)};
      };
      game.unpack_used = [](const void*, const std::uint8_t* key, const std::uint8_t* rest,
                            void* state) -> std::int32_t {
        UnpackCursor from{key, rest};
        return detail::unpack_used(*static_cast<State*>(state), from);
      };
    }
  }

  static Scenario scenario_of(const lockstep_scenario& source) {
    Scenario scenario{source.name,
                      std::nullopt,
                      {source.media, source.media_size},
                      {source.bytes, source.bytes_size},
                      {source.files, source.file_count},
                      source.json};
    if (source.text != nullptr) scenario.text.emplace(source.text, source.text_size);
    return scenario;
  }

  static void* load([[maybe_unused]] const lockstep_scenario* source,
                    [[maybe_unused]] const lockstep_text_sink* error) {
    if constexpr (requires(Scenario scenario, std::string text) { Game::load(scenario, text); }) {
      Scenario scenario = scenario_of(*source);
      std::string reason;
      std::optional<Game> game = Game::load(scenario, reason);
      if (game) return new Sim(std::move(*game));
      error->write(error->context, reason.data(), reason.size());
      return nullptr;
    } else {
      return new Sim();
    }
  }

  [[gnu::always_inline]] static std::span<const Action> actions(
      const Sim& simulation, const State& state, [[maybe_unused]] std::int32_t refinement,
      Action* room) {
    ActionList list({room, kMaxActions<Game>});
    if constexpr (requires { simulation.game().coarse_actions(state, 0, list); }) {
      if (refinement != LOCKSTEP_EXACT) {
        simulation.game().coarse_actions(state, refinement, list);
        return list.actions();
      }
    }
    if constexpr (ListsActions<Game>) {
      simulation.game().legal(state, list);
    } else {
      simulation.game().sample_actions(state, 0, list);
    }
    return list.actions();
  }

  static std::uint64_t execute(const void* model, void* state, const Action* action,
                               const lockstep_event_sink* sink) {
    if (!sim(model).accepts(view(state), *action)) return 0;
    Events events(sink);
    return sim(model).execute_accepted(*static_cast<State*>(state), *action, events);
  }

  static std::size_t write_values(const void*, const void* state, std::int32_t with_hidden,
                                  char* out) {
    const char* end = with_hidden != 0 ? Field<State>::template write<true>(view(state), out)
                                       : write_json(view(state), out);
    return static_cast<std::size_t>(end - out);
  }

  [[gnu::always_inline]] static bool refuses_listed([[maybe_unused]] const Sim& simulation,
                                                    [[maybe_unused]] const State& state,
                                                    [[maybe_unused]] const Action& action) {
    if constexpr (
        requires { simulation.game().accepts(state, action); } &&
        !requires { requires bool{Game::kListsOnlyAccepted}; }) {
      return !simulation.game().accepts(state, action);
    }
    return false;
  }

  static std::size_t expand(const void* model, const std::uint8_t* parents, std::size_t count,
                            std::int32_t refinement, lockstep_successors* successors) {
    constexpr std::size_t kSize = kPackedSize<State>;
    const Sim& simulation = sim(model);
    const lockstep_successors out = *successors;  // A copy, which the byte writes cannot alias.
    std::array<Action, kMaxActions<Game>> room;
    std::size_t filled = 0;
    std::size_t index = 0;
    for (State parent{}; index < count; ++index) {
      LOCKSTEP_CHECK(unpack({parents + index * kSize, kSize}, parent));
      const std::span<const Action> listed = actions(simulation, parent, refinement, room.data());
      if (listed.size() > out.capacity - filled) break;
      for (std::uint32_t choice = 0; choice < listed.size(); ++choice, ++filled) {
        if (refuses_listed(simulation, parent, listed[choice])) [[unlikely]] {
          // Lockstep takes a state that cannot be finished step by step, and names the command.
          successors->count = filled - choice;
          return index;
        }
        State next = parent;
        Events discarded;
        std::uint32_t presses = listed[choice].hold;
        do {
          simulation.execute_accepted(next, listed[choice], discarded);
        } while (presses-- > 1 && simulation.accepts(next, listed[choice]));
        pack(next, out.packed + filled * kSize);
        out.parents[filled] = static_cast<std::uint32_t>(index);
        out.choices[filled] = choice;
        out.statuses[filled] = static_cast<std::uint8_t>(simulation.status(next));
      }
    }
    successors->count = filled;
    return index;
  }
};

}  // namespace detail

/// A C++ game behind the C interface, which is how Lockstep runs every model.
template <GameRules Game>
[[nodiscard]] const lockstep_game* export_game() {
  static const std::string description = detail::Exporter<Game>::description();
  static const lockstep_game table = detail::Exporter<Game>::table(description.c_str());
  return &table;
}

}  // namespace lockstep

/// Makes the shared library that holds this line a plug-in for `Game`.
#define LOCKSTEP_EXPORT_GAME(Game) \
  extern "C" const lockstep_game* lockstep_plugin() { return ::lockstep::export_game<Game>(); }
