#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "oracle/model/game_description.h"
#include "oracle/target/input_command.h"
#include "oracle/target/writes.h"

namespace lockstep::target {

/// A profile's "commands": what each is called, and what it writes before a tick.
class CommandMap {
 public:
  /// Without the node, the one command is `input` if there is that, and else `wait`. A mistake is
  /// recorded in the node's document.
  [[nodiscard]] static CommandMap read(const JsonNode& node, const ValueMap& map,
                                       const std::optional<InputCommand>& input);
  /// Whether the argument goes nowhere by itself, and is "$NAME" in an expression.
  [[nodiscard]] static bool is_only_named(const JsonNode& argument);

  /// Its `hold` is the number of ticks. Otherwise nothing, with `refused` filled in.
  [[nodiscard]] std::optional<Action> action_for(const Command& command, Reply& refused) const;
  absl::Status write(const Action& action, Machine& machine) const;

  /// Each command with each combination of its arguments; empty if there are too many to list.
  [[nodiscard]] const std::vector<Command>& listed() const { return listed_; }
  /// Whether some argument lists only a sample of the values that it takes.
  [[nodiscard]] bool is_sampled() const { return is_sampled_; }
  /// As Reply::legal.
  [[nodiscard]] const std::string& names() const { return names_; }

 private:
  struct Argument {
    [[nodiscard]] WideInteger number_for(std::int32_t given) const;

    Parameter parameter;
    std::optional<Destination> destination;
    std::vector<WideInteger> numbers;  // For each name of a choice or a set.
    std::vector<std::int32_t> offered;
  };
  struct Effect {
    std::vector<Argument> arguments;  // By slot.
    std::vector<Write> writes;
  };

  void read_command(const JsonNode& node, const ValueMap& map);
  void add_command(const std::string& name, Effect effect);
  static Argument read_argument(const JsonNode& node, const MapContext& context);
  static void read_choices(const JsonNode& node, const Scalar& scalar, Argument& argument);
  static void read_bits(const JsonNode& node, const Scalar& scalar, Argument& argument);
  static void read_offered(const JsonNode& node, Argument& argument);
  void list_commands();
  [[nodiscard]] Command with_bits_named(const Command& command) const;

  GameDescription signatures_;
  std::vector<Effect> effects_;
  std::vector<Command> listed_;
  std::string names_;
  bool is_sampled_ = false;
  bool has_input_ = false;
};

}  // namespace lockstep::target
