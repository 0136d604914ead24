#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "oracle/memory/scalar.h"
#include "oracle/model/game_description.h"
#include "oracle/target/gdb/registers.h"

namespace lockstep::gdb {

/// Where a profile puts a number: in memory, or in a register.
class Destination {
 public:
  /// Leaves it to the caller to refuse unknown keys. A mistake is recorded in the node's document.
  [[nodiscard]] static Destination read(const JsonNode& node, const MapContext& context);

  absl::Status write(WideInteger number, Memory& memory, Registers& registers) const;
  [[nodiscard]] const NumberType& type() const { return scalar_.type(); }

 private:
  Scalar scalar_;
  std::string register_;
  std::string place_;
};

/// A destination with a fixed "value".
struct FixedWrite {
  [[nodiscard]] static std::vector<FixedWrite> read_list(const JsonNode& node,
                                                         const MapContext& context);
  absl::Status write(std::uint64_t seed, Memory& memory, Registers& registers) const;

  Destination destination;
  std::optional<WideInteger> value;  ///< Nothing stands for the seed.
};

/// A profile's "commands": what each is called, and what it writes before a tick.
class CommandMap {
 public:
  /// A mistake is recorded in the node's document.
  [[nodiscard]] static CommandMap read(const JsonNode& node, const MapContext& context);

  /// Its `hold` is the number of ticks. Otherwise nothing, with `refused` filled in.
  [[nodiscard]] std::optional<Action> action_for(const Command& command, Reply& refused) const {
    return signatures_.action_for(command, refused);
  }
  absl::Status write(const Action& action, std::uint64_t seed, Memory& memory,
                     Registers& registers) const;

  /// Each command with each combination of its arguments; empty if there are too many to list.
  [[nodiscard]] const std::vector<Command>& listed() const { return listed_; }
  /// Whether some argument lists only a sample of the values that it takes.
  [[nodiscard]] bool is_sampled() const { return is_sampled_; }
  /// As Reply::legal.
  [[nodiscard]] const std::string& names() const { return names_; }

 private:
  struct Argument {
    Destination destination;
    std::vector<int> bits;  // Of a set, for each of its names.
    std::vector<std::int32_t> offered;
  };
  struct Effect {
    std::vector<Argument> arguments;  // By slot.
    std::vector<FixedWrite> writes;
  };

  void read_command(const JsonNode& node, const MapContext& context);
  Argument read_argument(const JsonNode& node, const MapContext& context, Parameter& parameter);
  void list_commands();

  GameDescription signatures_;
  std::vector<Effect> effects_;
  std::vector<Command> listed_;
  std::string names_;
  bool is_sampled_ = false;
};

}  // namespace lockstep::gdb
