#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "traverse/command_path.h"

namespace lockstep::seek {

/// A command of a CommandTable, played `hold` times in a row. Each time is one step.
struct Move {
  std::uint32_t command = 0;
  std::uint32_t hold = 1;

  void fields(auto& archive) { archive(command, hold); }
};
using Moves = std::vector<Move>;

[[nodiscard]] std::uint64_t steps_in(std::span<const Move> moves);

/// Numbers the commands as threads meet them, so nothing may depend on the order of the numbers.
class CommandTable {
 public:
  struct Entry {
    Command command;            ///< For one step.
    std::string hold_argument;  ///< Empty if it can only be repeated.
    std::uint32_t longest_hold = 1;

    [[nodiscard]] Command held(std::uint32_t hold) const;
    void fields(auto& archive) { archive(command, hold_argument, longest_hold); }
  };

  std::uint32_t add(const Entry& entry);
  [[nodiscard]] const Entry& at(std::uint32_t command) const;
  [[nodiscard]] std::vector<Entry> entries() const;
  /// The commands that a trace needs for these moves.
  [[nodiscard]] CommandPath spell(std::span<const Move> moves) const;

 private:
  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
  std::map<std::pair<std::string, std::string>, std::uint32_t> numbers_;
};

}  // namespace lockstep::seek
