#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "oracle/protocol.h"
#include "sim/frame.h"
#include "traverse/command_path.h"
#include "traverse/store/record_layout.h"

namespace lockstep {

/// A mark is a bit that a state may have: one for each content id, then, from the next whole word,
/// one for each invariant that it breaks.
[[nodiscard]] inline std::uint32_t invariant_mark(const ScenarioInfo& info, std::size_t index) {
  return static_cast<std::uint32_t>((info.content.size() + 63) / 64 * 64 + index);
}
[[nodiscard]] inline bool has_mark(std::span<const std::uint64_t> marks, std::size_t mark) {
  return (marks[mark / 64] >> (mark % 64) & 1) != 0;
}

/// In a stage only its goal is a win. A game that ends in any other way has lost the stage.
[[nodiscard]] inline GameStatus stage_status(GameStatus status, bool at_goal) {
  if (status == GameStatus::lost) return status;
  if (at_goal) return GameStatus::won;
  return status == GameStatus::won ? GameStatus::lost : status;
}

[[nodiscard]] inline std::string spelling_of(const Command& command) {
  return command.name + " " + command.args;
}

/// Where a search starts, and what it takes for a win.
struct SearchQuery {
  Start start;
  std::vector<Command> prefix;        ///< Played after the reset.
  std::optional<std::uint32_t> goal;  ///< The content that ends a stage.
};

/// Two ways to one key that turned out to have different futures.
struct HiddenState {
  std::vector<Command> first;
  std::vector<Command> second;

  void fields(auto& archive) { archive(first, second); }
};

/// A game as the search sees it: fixed-size records and their successors. Calls with different
/// `worker` numbers may overlap. What a call returns a view of lasts until that worker repeats it.
class Space {
 public:
  struct Entry {
    std::string record;
    GameStatus status = GameStatus::running;
    Digest state_hash;
  };
  struct Successors {
    std::size_t parents_done = 0;
    std::size_t count = 0;
    const std::uint8_t* records = nullptr;   ///< Padded.
    const std::uint32_t* parents = nullptr;  ///< Each one's parent, as an index in the batch.
    const std::uint32_t* choices = nullptr;
    const std::uint8_t* statuses = nullptr;  ///< A win of a stage may show as running here.
  };
  struct Inspection {
    GameStatus status;
    std::span<const std::uint64_t> marks;
  };

  virtual ~Space() = default;

  [[nodiscard]] virtual RecordLayout layout() const = 0;
  [[nodiscard]] virtual const Entry& entry() const = 0;
  [[nodiscard]] virtual bool has_marks() const = 0;
  /// The states that are worth one worker's turn.
  [[nodiscard]] virtual std::size_t batch_size() const = 0;

  /// The successors of the first few running records. Always the same for a record. If no parent is
  /// done, these are some of the first one's, and the worker's next call must ask for the rest.
  virtual absl::StatusOr<Successors> expand(unsigned worker, const std::uint8_t* records,
                                            std::size_t count) = 0;
  virtual Inspection inspect(unsigned worker, const std::uint8_t* record) = 0;
  /// A cheap stand-in for the command behind a choice, valid in this process.
  virtual Action action_of(unsigned worker, const std::uint8_t* record, std::uint32_t choice) = 0;
  virtual Command command_for(const Action& action) = 0;

  /// The commands that some state should accept: declared names, and spellings from an alphabet.
  [[nodiscard]] virtual std::vector<std::string> expected_commands() const { return {}; }
  /// Sets the bit of each of those that this state accepts, once all states have been expanded.
  virtual void add_accepted(unsigned /*worker*/, const std::uint8_t* /*record*/,
                            std::span<std::uint64_t> /*bits*/) {}

  // A space whose records are only keys must remember what it has seen. It shares that with the
  // other ranks and with checkpoints as updates. These are called between levels, on one thread.

  [[nodiscard]] virtual bool has_updates() const { return false; }
  virtual std::string take_updates() { return {}; }
  virtual absl::Status learn(std::string_view /*updates*/) { return absl::OkStatus(); }
  /// Whether the commands, played afresh, really lead from the entry to the record.
  virtual absl::StatusOr<bool> confirm(const CommandPath& /*path*/, std::string_view /*record*/) {
    return true;
  }
  /// Once every state has been expanded: a last look for hidden state.
  virtual absl::Status audit() { return absl::OkStatus(); }
  [[nodiscard]] virtual std::optional<HiddenState> hidden_state() const { return std::nullopt; }
};

}  // namespace lockstep
