#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "oracle/protocol.h"
#include "oracle/runtime.h"

namespace lockstep::compare {

/// A command that is played `hold` times in a row. Each time is one step.
struct Move {
  const Command* command = nullptr;  ///< Out of a CommandPool, so equal commands share an address.
  std::uint32_t hold = 1;
  bool operator==(const Move&) const = default;
};

/// Moves from a reset.
using Path = std::vector<Move>;
using PathView = std::span<const Move>;

[[nodiscard]] std::uint64_t steps_in(PathView path);
/// Appends as much of `moves` as makes `steps` steps.
void append_steps(Path& path, PathView moves, std::uint64_t steps);
/// Appends one step, to the last move if that has the same command.
void append_step(Path& path, const Command* command);

/// Canonical arguments with one member replaced, or dropped if `json` is empty.
[[nodiscard]] std::string with_argument(const std::string& args, std::string_view name,
                                        const std::string& json);

/// Keeps each command once, and knows which argument, if any, holds it. Threads may share it.
class CommandPool {
 public:
  /// Holds are those that a compiled side declares, and the `ticks` of a pad game's `press`.
  CommandPool(const Runtime& model, const Runtime& oracle);

  /// Takes the hold out of the arguments.
  Move move_for(const Command& command);
  [[nodiscard]] bool can_hold(const Command& command) const {
    return !hold_argument(command).empty();
  }
  /// Regroups the steps so that each move is one command of a trace.
  [[nodiscard]] Path regrouped(PathView path, bool with_holds) const;
  /// Of a regrouped path.
  [[nodiscard]] std::vector<Command> commands_for(PathView path) const;

 private:
  struct Hold {
    std::string argument;
    std::uint32_t longest = 0;
  };
  [[nodiscard]] std::string_view hold_argument(const Command& command) const;
  [[nodiscard]] std::uint32_t longest_hold(const Command& command) const;
  [[nodiscard]] std::pair<Command, std::uint32_t> without_hold(const Command& command) const;

  using Spelling = std::pair<std::string, std::string>;
  std::map<std::string, Hold> declared_holds_;
  std::mutex mutex_;
  std::map<Spelling, Command> commands_;
  std::map<Spelling, Move> moves_;
};

}  // namespace lockstep::compare
