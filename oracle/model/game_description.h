#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "oracle/media.h"
#include "oracle/protocol.h"
#include "sim/frame.h"

namespace lockstep {

/// An argument of a command, or a field of an event.
struct Parameter {
  enum class Type : std::uint8_t {
    integer,
    boolean,
    choice,  ///< One of `names`, held as its index.
    set,     ///< A list out of `names`, held as one bit each.
    hold,    ///< How often the command repeats. It takes no slot in Action::args.
  };

  std::string name;
  Type type = Type::integer;
  std::vector<std::string> names;
  std::int32_t low = INT32_MIN;
  std::int32_t high = INT32_MAX;
  std::optional<std::int32_t> fallback;  ///< Makes an argument optional.
  std::size_t slot = 0;
};

/// A command or an event. Its parameters are sorted by name.
struct Signature {
  std::string name;
  std::vector<Parameter> parameters;
};

/// A number that the rules rely on, which a claim should cover.
struct Constant {
  std::string name;
  std::string value;  ///< JSON.
};

/// What a compiled game says about itself; docs/models.md lists the keys.
struct GameDescription {
  static absl::StatusOr<GameDescription> parse(std::string_view json, const std::string& name);
  /// Replaces what a loaded scenario describes for itself.
  absl::Status apply_scenario(std::string_view json, const std::string& name);

  /// The action for a command. Otherwise nothing, with `refused` filled in.
  [[nodiscard]] std::optional<Action> action_for(const Command& command, Reply& refused) const;
  [[nodiscard]] Command command_for(const Action& action) const;
  /// A few forms of every command, with the ends of each argument's range among them.
  [[nodiscard]] std::vector<Command> sample_commands() const;
  /// Appends the event as canonical JSON.
  void append_event(const Event& event, std::string& out) const;

  std::string game;
  std::string build;
  /// The described ones, and once the game is open, those that it lists from its media.
  std::vector<std::string> scenarios;
  bool takes_scenario_files = false;  ///< In JSON.
  std::vector<std::string> scenario_file_patterns;
  std::optional<MediaRule> media;
  std::vector<Signature> commands;
  std::vector<Signature> events;
  std::vector<std::string> hidden;
  std::vector<std::string> unkeyed;
  std::vector<Constant> constants;
  int refinements = 0;  ///< The levels of a coarse search, coarsest first; 0 if it has none.
  ScenarioInfo info;
};

}  // namespace lockstep
